// The API's docs. Without `validatorUrl: null`, Swagger UI would send the document's address to its makers.

SwaggerUIBundle({
  url: "/openapi.json",
  dom_id: "#docs",
  deepLinking: true,
  defaultModelsExpandDepth: -1,
  validatorUrl: null,
});
