name: Sign in at oidc-provider, then refresh
steps:
  - call: whoami
    expect: {signIn: true, data: {$.person: ana}}
  - advance: 2h
  - call: whoami
    expect: {signIn: false, data: {$.person: ana}}
  - advance: 2h
  - call: whoami
    expect: {signIn: false, data: {$.person: ana}}
