servers:
  stock:
    command: [./mcpgo]
    protocol: 2026-07-28
