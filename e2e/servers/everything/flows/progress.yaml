name: A long call reports progress
steps:
  - call: trigger-long-running-operation
    args: {duration: 0.6, steps: 3}
    expect: {model: Long running operation completed}
