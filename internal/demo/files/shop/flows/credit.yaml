name: Apply for credit in a sealed form
steps:
  - call: cart_add
    args: {sku: R-20533}

  - call: customer_verify
    note: An elicitation names the streamline's ID form, so its fields are sealed.
    expect: {result: form, screen: ID check}
  - fill: {licenseNumber: D4471-90263, dateOfBirth: 1988-04-17}
    expect: {notice: ID checked}

  - call: credit_apply
    note: The sealedForm directive opens a form whose submit tool the model is never offered.
    expect: {result: form, screen: Credit application, notOffered: [credit_submit]}

  # An invented customer. In a flow of your own, write "${env.CUSTOMER_SSN}".
  - fill: {applicant: Jo Rivera, ssn: 900-45-6789, dateOfBirth: 1988-04-17, income: 91400}
    note: The terms stay covered until the customer reveals them. The model learns only the decision.
    expect:
      called: [credit_submit]
      notice: Credit approved
      model: {not: {contains: 900-45-6789}}
