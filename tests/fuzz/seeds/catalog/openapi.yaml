openapi: 3.1.0
webhooks:
  Order paid:
    post: &a
      operationId: order.paid
      summary: Paid.
      requestBody:
        content:
          "*/*":
            schema: {type: string, nullable: true}
            examples: {a: {value: no}}
  order.sent: {put: *a}
  order.lost:
    post:
      x-event: {live: false, schema: {$ref: "#/a"}, sample: 1}
a: {items: {$ref: "#/a"}}
