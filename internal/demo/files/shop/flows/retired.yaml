name: A refused tool is retired for a day
steps:
  - call: report_takings
    note: The clerk gets a 403, and the tool is no longer offered to her.
    expect: {result: forbidden, notOffered: [report_takings]}

  - as: marco
  - call: report_takings
    note: It is not retired for anyone else.
    expect: {card: takings.card}

  - as: ana
  - advance: 23h59m
  - call: report_takings
    note: The app sends nothing, and says when the tool returns.
    expect: {result: blocked}
  - advance: 1m
    expect: {offered: [report_takings]}
