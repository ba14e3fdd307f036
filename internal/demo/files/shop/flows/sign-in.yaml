name: Expired, dropped and ended sign-ins
steps:
  - call: cart_add
    args: {sku: R-20690}

  - advance: 2h
  - call: cart_get
    note: The token has expired. It is refreshed, and Ana sees nothing.
    expect: {signIn: false}

  - signOut: true
  - call: cart_get
    note: With no token the shop answers 401, so Ana signs in. Her cart is still there.
    expect: {signIn: true, data: {$.data.total: 780}}

  - call: till_lock
  - call: cart_get
    note: The shop answers SESSION_ENDED, which reauthOn treats as a 401.
    expect: {signIn: true, data: {$.data.total: 780}}
