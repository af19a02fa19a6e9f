# The suite calls tools, resources and prompts by these names.
mcpgen: 1
name: conformance

entities:
  sample:
    tools: []
    data: samples.csv
    key: number
    fields: { number: integer, data: string }

tools:
  test_simple_text: { custom: true, description: Returns a text. }
  test_error_handling: { custom: true, description: Always fails. }
  test_tool_with_progress: { custom: true, description: Reports progress. }
  test_logging_tool: { custom: true, description: Writes to the server's log. }
  test_streaming_elicitation: &confirmed { custom: true, description: Asks first., writes: true, confirm: true }
  test_input_required_result_elicitation: *confirmed
  test_input_required_result_request_state: *confirmed
  test_input_required_result_tampered_state: *confirmed

resources:
  text: { uri: "test://static-text", text: A text., description: A text. }
  binary: { uri: "test://static-binary", file: dot.png, description: A picture. }
  watched: { uri: "test://watched-resource", entity: sample }
  embedded: { uri: "test://example-resource", text: Embedded., description: A text for a prompt. }
  template: { uri: "test://template/{number}/data", entity: sample }

prompts:
  test_simple_prompt: { description: Has no arguments., text: Hello. }
  test_prompt_with_arguments:
    description: Has two arguments.
    arguments: { arg1: { type: string, complete: sample.data }, arg2: string }
    text: "{{arg1}} and {{arg2}}"
  test_prompt_with_embedded_resource:
    description: Embeds a resource.
    arguments: { resourceUri: string }
    messages: [{ resource: "{{resourceUri}}" }, { text: Read the resource above. }]
