name: Add a photo of a ring
steps:
  - attach: ../samples/ring.jpg
    id: photo
  - call: inventory_photo_add_inline
    args: {sku: R-20417, photo: "${photo}"}
    note: The photo goes in the call. Its card has no template, so a generic one is drawn.
    expect: {card: photo.card, data: {$.data.width: 480, $.data.format: jpeg}}

  - call: inventory_photo_add
    args: {sku: R-20417, photo: "${photo}"}
    note: Any other client would send it this way, by link.
    expect: {data: {$.data.height: 360}}

  - call: inventory_import_inline
    args: {file: "${photo}"}
    note: A photo is clearly not a CSV file, so the app sends nothing.
    expect: {result: blocked, screen: text/csv}
