name: A form
steps:
  - call: stock_label
    expect: {result: form, screen: What goes on the label?}
  - fill: {text: 1.50}
    expect: {model: "accept: map[copies:2 text:1.50]"}
  - call: stock_label
  - tap: Decline
    expect: {model: "decline:"}
