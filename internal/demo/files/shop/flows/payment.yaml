name: Pay on a hosted page
steps:
  - call: cart_add
    args: {sku: E-40221}
  - call: payment_request
    note: The prompt shows the whole address before anything is opened.
    expect: {result: link, screen: /pay/}
  - tap: Open
    note: The demo's page pays with a test card. No card number passes through the chat.

  - call: cart_get
    within: 5s
    expect: {data: {$.data.status: paid}, status: open}
  - call: cart_checkout
  - tap: Confirm
    expect: {complete: true}
