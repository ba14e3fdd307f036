name: A refund takes a step-up
steps:
  - call: cart_add
    args: {sku: N-31108}
  - call: cart_checkout
  - tap: Confirm

  - call: order_refund
    note: The gate previews the order, whose id comes from a handle.
    expect: {result: gate, screen: "$1,650.00"}
  - tap: Confirm
    note: The shop wants the refund scope. The app signs in for it and sends again, on the one tap.
    expect: {signIn: true, data: {$.data.status: refunded}}
