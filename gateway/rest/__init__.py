"""The REST API: tools, resources, and the OpenAPI document that describes them."""
