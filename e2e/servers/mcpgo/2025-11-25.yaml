servers:
  stock:
    command: [./mcpgo]
    protocol: 2025-11-25
