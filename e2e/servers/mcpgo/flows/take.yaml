name: Handles, a gate and one write
steps:
  - call: stock_open
    expect:
      offered: [stock_count, stock_label, stock_open, stock_take]
      notice: The lot is open.
      handles: {sku: "00123", lot: {gt: 9007199254740992}}
  - call: stock_take
    expect: {result: gate}
  - tap: Cancel
    expect: {result: cancelled}
  - call: stock_take
  - tap: Confirm
    note: The server finds the lot only if every digit of its id came back.
    expect: {data: {$.lot: "${chat.lot}", $.sku: "00123", $.left: 4}, writes: 1}
  - call: stock_take
    args: {lot: 9007199254740992}
  - tap: Confirm
    expect: {result: failed, model: There is no lot 9007199254740992., writes: 1}
