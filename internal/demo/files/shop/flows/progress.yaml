name: A long call reports progress
steps:
  - call: inventory_count
    note: Watch the count go tray by tray before the card appears.
    expect: {card: count.card, data: {$.data.pieces: 16}}
