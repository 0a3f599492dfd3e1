// The API reference: Swagger UI, on the service's own description.

const { SwaggerUIBundle } = /** @type {any} */ (window);

const spec = await (await fetch("openapi.json")).json();
// Requests go to where the page is, which may be under a proxy's prefix.
spec.servers = [{ url: new URL(".", location.href).href.slice(0, -1) }];

// Swagger UI fills each field of a form with a made-up value, which the service would refuse.
for (const methods of Object.values(spec.paths)) {
  for (const { requestBody } of Object.values(methods)) {
    const fields = requestBody?.content["multipart/form-data"]?.schema.properties ?? {};
    for (const field of Object.values(fields)) field.example ??= field.type === "array" ? [] : "";
  }
}

/**
 * Leaves out the fields that are empty, so that the command shown is short.
 * @param {{body?: unknown}} request
 */
function requestInterceptor(request) {
  const { body } = request;
  if (!(body instanceof FormData)) return request;
  for (const [name, value] of [...body]) if (value === "") body.delete(name);
  return request;
}

SwaggerUIBundle({
  spec,
  dom_id: "#reference",
  deepLinking: true,
  tryItOutEnabled: true,
  showExtensions: true, // The meanings of error and warning codes are in `x-enumDescriptions`.
  validatorUrl: null,
  requestInterceptor,
});

export {};
