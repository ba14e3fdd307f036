name: Cancel writes nothing
steps:
  - call: write_file
    args: {path: "${env.FILES}/cancelled.txt", content: Never written}
    expect: {result: gate, screen: Never written, called: []}
  - tap: Cancel
    expect: {result: cancelled, called: [], writes: 0}
  - call: read_text_file
    args: {path: "${env.FILES}/cancelled.txt"}
    expect: {result: failed, model: ENOENT}
