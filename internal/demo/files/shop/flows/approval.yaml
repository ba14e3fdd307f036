name: Wait for a manager's approval
steps:
  - call: cart_add
    args: {sku: R-20417}
  - call: cart_discount
    args: {percent: 20}
    note: Over 10 percent needs a manager, so the chat waits and the total stays.
    expect: {status: waiting, notice: needs a manager, overview: "$4,850.00", notOffered: [approval_grant]}
    save: {request: $.data.approvalId}

  - as: marco
    note: The manager has his own sign-in, tools and chat.
    expect: {offered: [approval_list, approval_grant]}
  - call: approval_list
    expect: {card: approval.card}
  - call: approval_grant
    args: {approvalId: "${request}"}
    expect: {notice: Approved 20%}

  - as: ana
    expect: {status: waiting}
  - call: cart_get
    note: The clerk's chat is open again, with the discount applied.
    expect: {status: open, overview: "$3,880.00"}
