name: Images, links and embedded resources
steps:
  - call: get-tiny-image
    expect: {screen: image/png, model: {not: {contains: iVBOR}}}
  - call: get-resource-links
    args: {count: 2}
    expect: {screen: [Blob Resource 1, Text Resource 2]}
  - call: get-resource-reference
    args: {resourceType: Text, resourceId: 1}
    expect: {model: This is a plaintext resource}
  - call: get-annotated-message
    args: {messageType: success, includeImage: true}
    expect: {model: completed successfully, screen: image/png}
