name: Text, data and arguments
steps:
  - call: echo
    args: {message: 00123}
    expect:
      model: "Echo: 00123"
      offered: [echo, get-sum]
      notOffered: [get-env, gzip-file-as-resource]
  - call: echo
    args: {message: "指輪 💍 <b>&</b>"}
    expect: {model: "Echo: 指輪 💍 <b>&</b>", screen: "指輪 💍 <b>&</b>"}
  - call: get-structured-content
    args: {location: Chicago}
    expect: {data: {$.temperature: 36, $.conditions: {contains: drizzle}}, screen: drizzle}
    save: {humidity: $.humidity}
  - call: get-sum
    args: {a: "${humidity}", b: 0.5}
    expect: {sent: {$.a: 82}, model: is 82.5.}

  - call: get-structured-content
    args: {location: Paris}
    note: The host checks the schema first.
    expect: {result: blocked, screen: location, called: []}
  - call: get-structured-content
    args: {location: Paris}
    raw: true
    note: Unchecked, the server's own validation answers.
    expect: {result: failed, called: [get-structured-content]}
  - call: echo
    args: {message: still here}
    expect: {model: still here, writes: 0}
