name: Scan a tag
steps:
  - scan: (01)09520000204174(21)A7731
    note: A scan goes straight to the lookup tool, and the solitaire's card appears.
    expect: {called: [inventory_item_get], card: item.card, data: {$.data.item.sku: R-20417}}

  - scan: "]d2010952000020690121B22\u001d10LOT4"
    id: tag
    note: A scanner's own form, with its separator, arrives byte for byte.
    expect: {sent: {$.code: "${tag}"}, screen: Classic wedding band}

  - scan: "9520000000004"
    note: An unknown code is a business outcome.
    expect: {result: business, code: NOT_FOUND}
