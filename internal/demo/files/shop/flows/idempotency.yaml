name: Cancel, confirm and send again
steps:
  - call: cart_add
    args: {sku: N-31108}
  - call: cart_checkout
    note: Tap Cancel at the gate.
  - tap: Cancel
    note: Nothing is sent, and the model is told so.
    expect: {result: cancelled, called: [], complete: false}

  - call: cart_checkout
  - tap: Confirm
    save: {order: $.data.orderId}

  - resend: true
    note: The same Idempotency-Key brings back the same order, and no second one.
    expect: {data: {$.data.orderId: "${order}"}, writes: 2}
