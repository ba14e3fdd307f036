name: A form with every kind of field
steps:
  - call: trigger-elicitation-request
    expect: {result: form, screen: Please provide inputs}
  - fill: {name: Ana, integer: 101}
    note: A refused value leaves the form open.
    expect: {result: form, screen: "100"}
  - fill:
      name: 007
      check: true
      email: ana@example.com
      birthdate: 1990-01-02
      integer: 7
      untitledMultipleSelectEnum: [Piano, Drums]
      titledSingleSelectEnum: hero-3
    note: The server quotes what it received, defaults included. A date of birth is sealed.
    expect:
      result: ok
      findings: sealed-echo
      model:
        - '"name": "007"'
        - '"check": true'
        - '"birthdate": "••••"'
        - '"integer": 7'
        - '"number": 3.14'
        - '"Drums"'
        - '"titledSingleSelectEnum": "hero-3"'
        - '"legacyTitledEnum": "pet-1"'

  - call: trigger-elicitation-request
  - tap: Decline
    expect: {model: '"action": "decline"'}
  - call: trigger-elicitation-request
  - tap: Cancel
    expect: {model: '"action": "cancel"'}
