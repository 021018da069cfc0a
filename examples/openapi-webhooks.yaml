# The webhooks of a small shop, to try the catalog's import with.
openapi: 3.1.0
info:
  title: Shop webhooks
  version: "1"

webhooks:
  order.paid:
    post:
      description: An order has been paid in full.
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Order"
            example:
              id: ord_1042
              country: NO
              postcode: 0150
              lines:
                - { sku: TEA-250, quantity: 2, price: { amount: 8900, currency: NOK } }
              total: { amount: 17800, currency: NOK }
      responses: &received
        200:
          description: It has arrived.
  order.cancelled:
    post:
      summary: An order was cancelled before it was sent.
      deprecated: true
      requestBody:
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/Order"
                - properties:
                    reason:
                      enum: [out_of_stock, fraud, customer]
      responses: *received
  category.moved:
    post:
      description: |
        A category has a new `parent`.
      requestBody:
        content:
          application/json:
            schema:
              $ref: "#/components/schemas/Category"
      responses: *received

components:
  schemas:
    Order:
      type: object
      required: [id, lines, total]
      properties:
        id: { type: string, description: The order's id., pattern: "^ord_[0-9]+$" }
        country: { type: string, description: Where it goes., minLength: 2, maxLength: 2 }
        postcode: { type: [string, "null"] }
        lines: { type: array, minItems: 1, items: { $ref: "#/components/schemas/Line" } }
        total: { $ref: "#/components/schemas/Money" }
    Line:
      type: object
      properties:
        sku: { type: string }
        quantity: { type: integer, minimum: 1 }
        price: { $ref: "#/components/schemas/Money", description: Of one unit. }
    Money:
      type: object
      required: [amount, currency]
      properties:
        amount: { type: integer, description: In the currency's smallest unit. }
        currency: { type: string, enum: [NOK, EUR, USD] }
    Category:
      type: object
      required: [name]
      properties:
        name: { type: string }
        parent:
          anyOf:
            - $ref: "#/components/schemas/Category"
            - type: "null"
      examples:
        - { name: Green tea, parent: { name: Tea, parent: null } }
