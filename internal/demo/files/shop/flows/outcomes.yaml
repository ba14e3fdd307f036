name: The shop says no
steps:
  - call: cart_add
    args: {sku: B-50975}
    note: A business outcome is a calm card, not a failure, and it is never a write.
    expect: {result: business, code: OUT_OF_STOCK, writes: 0}

  - call: cart_add
    args: {quantity: 1}
    note: The app blocks a call that breaks the schema, and names the argument.
    expect: {result: blocked, screen: sku}

  - call: cart_add
    args: {quantity: 1}
    raw: true
    note: Sent anyway, as a wrong model would, it meets the server's own check.
    expect: {code: MISSING_ARGUMENT, data: {$.error.field: sku}}

  - call: cart_add
    args: {sku: E-40221}
  - call: cart_discount
    args: {percent: 90}
    note: The price floor is the server's rule, whatever the model was talked into.
    expect: {code: PRICE_FLOOR}

  - call: cart_remove
    args: {sku: E-40221}
    expect: {notice: out of the cart, data: {$.data.total: 0}}
  - call: cart_checkout
  - tap: Confirm
    note: An empty cart is refused, so the chat is not complete.
    expect: {code: CART_EMPTY, complete: false}
