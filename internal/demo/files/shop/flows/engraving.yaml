name: Order an engraving in a form
steps:
  - call: cart_add
    args: {sku: R-20690}
  - call: cart_engrave
    note: The server asks for input, and the app draws a form from its schema.
    expect: {result: form}

  - fill: {text: Always, rush: true}
    note: The lettering was left at its default. The overview shows the engraving.
    expect: {overview: "“Always” in script, by tomorrow"}

  - call: cart_engrave
  - tap: Decline
    note: The server hears that the person declined, and changes nothing.
    expect: {code: DECLINED, overview: Always}
