name: Import a delivery, by link and as base64
steps:
  - attach: ../samples/delivery.csv
    id: csv
    note: The model is told the file's id, name, type and size, and none of its text.
    expect: {model: [delivery.csv, text/csv]}

  - call: inventory_import
    args: {file: "${csv}"}
    note: The id is swapped for a signed link, which the shop fetches once.
    expect: {card: delivery.card, data: {$.data.pieces: 7}}
    save: {digest: $.data.sha256}

  - call: inventory_import_inline
    args: {file: "${csv}"}
    note: This tool's schema asks for base64. The shop gets the same bytes.
    expect: {data: {$.data.sha256: "${digest}"}}
