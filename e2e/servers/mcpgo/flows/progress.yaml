name: A long call reports progress
steps:
  - call: stock_count
    expect: {model: Counted.}
