const { url, csrfToken } = document.getElementById("docs").dataset;

SwaggerUIBundle({
  dom_id: "#docs",
  url,
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  // The CSRF token lets a signed-in user send requests with the session cookie instead of an API key.
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrfToken } }),
});
