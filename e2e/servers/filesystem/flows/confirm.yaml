name: Confirm writes the file
steps:
  - call: write_file
    args: {path: "${env.FILES}/confirmed.txt", content: "00123 Zoë\r\n"}
    expect: {result: gate, called: []}
  - tap: Confirm
    expect: {called: [write_file], writes: 1}
  - call: list_directory
    args: {path: "${env.FILES}"}
    expect: {data: {$.content: "[FILE] confirmed.txt"}}
