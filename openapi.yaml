openapi: 3.1.0
info:
  title: thinslice
  description: Apparent Big Five personality from short video. The scores are first impressions, unfit
    for deciding about a person. `GET /v1/model` gives the model's terms.
  version: 0.3.0
paths:
  /v1/predictions:
    post:
      tags:
      - predictions
      summary: Create Prediction
      description: Score an upload or a source. Waits up to 60 seconds for that, and otherwise answers
        202.
      operationId: create_prediction
      parameters:
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/Include'
          description: Repeat it, or separate names with commas.
          title: Include
        description: Repeat it, or separate names with commas.
      - name: prefer
        in: header
        required: false
        schema:
          type: string
          description: '`respond-async`, or `wait=SECONDS`.'
          default: ''
          title: Prefer
        description: '`respond-async`, or `wait=SECONDS`.'
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          description: Send the same request with the same key to get the first one's outcome.
          title: Idempotency-Key
        description: Send the same request with the same key to get the first one's outcome.
      responses:
        '201':
          description: Scored.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '202':
          description: Accepted. Poll the `Location`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '408':
          description: The upload stalled, or came too slowly.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem408'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '410':
          description: What the request goes on from is gone for good.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem410'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '415':
          description: The body has a type that this request doesn't take.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem415'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '429':
          description: The key's share of the queue is full. Retry-After says when to try again.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem429'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              title: PredictionForm
              type: object
              properties:
                video:
                  type: string
                  format: binary
                  description: The clip to score.
                domain:
                  description: Score with this domain's active version.
                  title: Domain
                  maxLength: 64
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                  type: string
                version:
                  description: Score with this version of it instead.
                  title: Version
                  maximum: 1000000000
                  minimum: 1
                  type: integer
                subject:
                  description: The person whom the clip shows.
                  title: Subject
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                reference:
                  description: Your own id for the video.
                  title: Reference
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                profile:
                  $ref: '#/components/schemas/ProfileChoice'
                allow_erased:
                  description: Whether to score a person who was erased. By default a single request does,
                    and an item of a batch follows its batch.
                  title: Allow Erased
                  type: boolean
              required:
              - video
              additionalProperties: false
          application/json:
            schema:
              additionalProperties: false
              properties:
                domain:
                  anyOf:
                  - maxLength: 64
                    pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                    type: string
                  - type: 'null'
                  description: Score with this domain's active version.
                  title: Domain
                version:
                  anyOf:
                  - maximum: 1000000000
                    minimum: 1
                    type: integer
                  - type: 'null'
                  description: Score with this version of it instead.
                  title: Version
                subject:
                  anyOf:
                  - maxLength: 200
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                    type: string
                  - type: 'null'
                  description: The person whom the clip shows.
                  title: Subject
                reference:
                  anyOf:
                  - maxLength: 200
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                    type: string
                  - type: 'null'
                  description: Your own id for the video.
                  title: Reference
                profile:
                  $ref: '#/components/schemas/ProfileChoice'
                  default: auto
                allow_erased:
                  anyOf:
                  - type: boolean
                  - type: 'null'
                  description: Whether to score a person who was erased. By default a single request does,
                    and an item of a batch follows its batch.
                  title: Allow Erased
                source:
                  description: An `s3://`, `file://` or `https://` address in an allowed folder.
                  maxLength: 4096
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  title: Source
                  type: string
              required:
              - source
              title: SourceRequest
              type: object
            example:
              source: s3://videos/4021.mp4
              subject: user-17
              reference: video-4021
      security:
      - key:
        - predict
      - {}
    get:
      tags:
      - predictions
      summary: List Predictions
      description: The newest first.
      operationId: list_predictions
      parameters:
      - name: domain
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          title: Domain
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The last page's `next_cursor`.
          title: Cursor
        description: The last page's `next_cursor`.
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/Include'
          description: Repeat it, or separate names with commas.
          title: Include
        description: Repeat it, or separate names with commas.
      - name: subject
        in: query
        required: false
        schema:
          anyOf:
          - maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            type: string
          - type: 'null'
          title: Subject
      - name: reference
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Reference
      - name: status
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/Status'
          - type: 'null'
          title: Status
      - name: created_since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          description: At or after this time.
          title: Created Since
        description: At or after this time.
      - name: created_before
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Created Before
      - name: search
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: A part of the file name, subject or reference.
          title: Search
        description: A part of the file name, subject or reference.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/PredictionPage'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/predictions:batch:
    post:
      tags:
      - predictions
      summary: Create Predictions
      description: Queue up to 1,000 sources. The header's key covers, by position, items without their
        own.
      operationId: create_predictions
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          description: Send the same request with the same key to get the first one's outcome.
          title: Idempotency-Key
        description: Send the same request with the same key to get the first one's outcome.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Batch'
            example:
              items:
              - source: s3://videos/4021.mp4
                subject: user-17
                reference: video-4021
      responses:
        '202':
          description: Each item's outcome.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/BatchResult'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - predict
      - {}
  /v1/predictions:export:
    get:
      tags:
      - predictions
      summary: Export Predictions
      description: Stream the whole list.
      operationId: export_predictions
      parameters:
      - name: domain
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          title: Domain
      - name: format
        in: query
        required: false
        schema:
          enum:
          - jsonl
          - csv
          type: string
          default: jsonl
          title: Format
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/Include'
          description: Repeat it, or separate names with commas.
          title: Include
        description: Repeat it, or separate names with commas.
      - name: subject
        in: query
        required: false
        schema:
          anyOf:
          - maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
            type: string
          - type: 'null'
          title: Subject
      - name: reference
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Reference
      - name: status
        in: query
        required: false
        schema:
          anyOf:
          - $ref: '#/components/schemas/Status'
          - type: 'null'
          title: Status
      - name: created_since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          description: At or after this time.
          title: Created Since
        description: At or after this time.
      - name: created_before
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Created Before
      - name: search
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: A part of the file name, subject or reference.
          title: Search
        description: A part of the file name, subject or reference.
      responses:
        '200':
          description: One record a line.
          content:
            application/x-ndjson:
              schema:
                type: string
            text/csv:
              schema:
                type: string
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Content-Disposition:
              description: A name for the file.
              schema:
                type: string
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/predictions/{id}:
    get:
      tags:
      - predictions
      summary: Get Prediction
      description: Without the scope `read`, a key gets only the predictions that it posted.
      operationId: get_prediction
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            $ref: '#/components/schemas/Include'
          description: Repeat it, or separate names with commas.
          title: Include
        description: Repeat it, or separate names with commas.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Prediction'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - predict
      - {}
    delete:
      tags:
      - predictions
      summary: Delete Prediction
      description: Delete a prediction, finished or not, and take it out of its subject's profile.
      operationId: delete_prediction
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      responses:
        '204':
          description: Successful Response
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '202':
          description: Deleted, but not yet off the disks. Poll `Location`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deletion'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - erase
      - {}
  /v1/drift:
    get:
      tags:
      - predictions
      summary: Get Drift
      description: How recent clips differ from earlier ones, and from those that were fitted on.
      operationId: get_drift
      parameters:
      - name: domain
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          title: Domain
      - name: since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          description: When the recent clips begin. By default they are the newest 200.
          title: Since
        description: When the recent clips begin. By default they are the newest 200.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Drift'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/domains/{name}/clips/{filename}:
    get:
      tags:
      - domains
      summary: Get Clip
      description: Watch one clip.
      operationId: get_clip
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: filename
        in: path
        required: true
        schema:
          type: string
          maxLength: 255
          title: Filename
      - name: version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: Else the active one.
          title: Version
        description: Else the active one.
      responses:
        '200':
          description: The video, as it was sent.
          content:
            video/*:
              schema:
                type: string
                format: binary
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '206':
          description: The part of it that `Range` asked for.
          content:
            video/*:
              schema:
                type: string
                format: binary
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '416':
          description: The `Range` lies past the end of the video.
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
    delete:
      tags:
      - domains
      summary: Remove Clip
      description: Start a job that fits a version without this clip. Earlier versions keep it.
      operationId: remove_clip
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: filename
        in: path
        required: true
        schema:
          type: string
          maxLength: 255
          title: Filename
      - name: activate
        in: query
        required: false
        schema:
          type: boolean
          description: False leaves the new version inactive.
          default: true
          title: Activate
        description: False leaves the new version inactive.
      - name: base_version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: Else the active one.
          title: Base Version
        description: Else the active one.
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          description: Send the same request with the same key to get the first one's outcome.
          title: Idempotency-Key
        description: Send the same request with the same key to get the first one's outcome.
      - name: if-match
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The domain's `etag`. If it has changed since, nothing is done.
          title: If-Match
        description: The domain's `etag`. If it has changed since, nothing is done.
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Domain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            ETag:
              $ref: '#/components/headers/ETag'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '412':
          description: The domain has changed since its `etag` was read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem412'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '429':
          description: The key's share of the queue is full. Retry-After says when to try again.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem429'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
  /v1/domains/{name}/versions/{version}/report:
    get:
      tags:
      - domains
      summary: Get Report
      description: A version's report as Markdown, for a methods section. Save `report.svg` beside it.
      operationId: get_report
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: version
        in: path
        required: true
        schema:
          type: integer
          maximum: 1000000000
          minimum: 1
          title: Version
      - name: by
        in: query
        required: false
        schema:
          anyOf:
          - type: array
            items:
              type: string
          - type: 'null'
          description: A column of the label table, to give errors by.
          title: By
        description: A column of the label table, to give errors by.
      responses:
        '200':
          description: The report.
          content:
            text/markdown:
              schema:
                type: string
                format: binary
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
  /v1/domains/{name}/versions/{version}/report.svg:
    get:
      tags:
      - domains
      summary: Get Report Plot
      description: Each trait's labels against scores that were fitted without them.
      operationId: get_report_plot
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: version
        in: path
        required: true
        schema:
          type: integer
          maximum: 1000000000
          minimum: 1
          title: Version
      responses:
        '200':
          description: The picture.
          content:
            image/svg+xml:
              schema:
                type: string
                format: binary
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
  /v1/domains/{name}:export:
    get:
      tags:
      - domains
      summary: Export Domain
      description: One version as a ZIP file, with its videos, labels, head and report.
      operationId: export_domain
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: Else the active one.
          title: Version
        description: Else the active one.
      responses:
        '200':
          description: The archive.
          content:
            application/zip:
              schema:
                type: string
                format: binary
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
  /v1/domains:import:
    post:
      tags:
      - domains
      summary: Import Domain
      description: Take in an exported domain. On the same base model it gives the same scores at once.
      operationId: import_domain
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          description: Send the same request with the same key to get the first one's outcome.
          title: Idempotency-Key
        description: Send the same request with the same key to get the first one's outcome.
      responses:
        '201':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Domain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            ETag:
              $ref: '#/components/headers/ETag'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '202':
          description: It has another base model, so a job refits it.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Domain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            ETag:
              $ref: '#/components/headers/ETag'
        '408':
          description: The upload stalled, or came too slowly.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem408'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '410':
          description: What the request goes on from is gone for good.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem410'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '415':
          description: The body has a type that this request doesn't take.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem415'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '429':
          description: The key's share of the queue is full. Retry-After says when to try again.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem429'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              title: ImportForm
              type: object
              properties:
                archive:
                  type: string
                  format: binary
                  description: What an export gave.
                activate:
                  description: False fits a version without activating it.
                  title: Activate
                  type: boolean
                name:
                  description: Else the name that it had.
                  title: Name
                  maxLength: 64
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                  type: string
                replace:
                  description: If the domain exists, add the archive as its next version.
                  title: Replace
                  type: boolean
                allow_erased:
                  description: 'Take in clips of people who were erased. Without it: `subject_erased`.'
                  title: Allow Erased
                  type: boolean
              required:
              - archive
              additionalProperties: false
      security:
      - key:
        - adapt
      - {}
  /v1/domains:
    post:
      tags:
      - domains
      summary: Create Domain
      description: Register at least 3 clips, with labels or without, and start the job that adapts to
        them.
      operationId: create_domain
      parameters:
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          description: Send the same request with the same key to get the first one's outcome.
          title: Idempotency-Key
        description: Send the same request with the same key to get the first one's outcome.
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EditedDomain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            ETag:
              $ref: '#/components/headers/ETag'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '408':
          description: The upload stalled, or came too slowly.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem408'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '415':
          description: The body has a type that this request doesn't take.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem415'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '429':
          description: The key's share of the queue is full. Retry-After says when to try again.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem429'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              title: DomainForm
              type: object
              properties:
                videos:
                  type: array
                  items:
                    type: string
                    format: binary
                    description: A clip, under a name of its own.
                labels:
                  type: string
                  format: binary
                  description: CSV, TSV, XLSX or JSON, with a row for each labelled video.
                ratings:
                  type: string
                  contentMediaType: application/json
                  description: Labels as `[{"clip", "trait", "value", "rater"}]`. They overrule the table's.
                comparisons:
                  type: string
                  contentMediaType: application/json
                  description: Choices as `[{"left", "right", "trait", "winner", "rater"}]`, or a table.
                subjects:
                  type: string
                  contentMediaType: application/json
                  description: The person in each clip, by its file name. Null clears one.
                activate:
                  description: False fits a version without activating it.
                  title: Activate
                  type: boolean
                scale:
                  description: The labels' range, such as `1-5`. Else the domain's, or 0-1.
                  title: Scale
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                columns:
                  description: 'JSON that maps headings to ours, as `{"Q1_1": "openness"}`.'
                  title: Columns
                  type: string
                ratings_scale:
                  description: The range of `ratings`. Else the table's or the domain's, or 0-1.
                  title: Ratings Scale
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                traits:
                  description: 'Traits of your own, beside the Big Five: with commas.'
                  title: Traits
                  items:
                    maxLength: 200
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                    type: string
                  type: array
                source:
                  description: 'Addresses of videos: repeated, or one on each line.'
                  title: Source
                  items:
                    maxLength: 4096
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                    type: string
                  type: array
                sources:
                  description: 'Other labelled domains to learn from: repeated, or with commas.'
                  title: Sources
                  items:
                    maxLength: 64
                    pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                    type: string
                  type: array
                method:
                  description: One of auto, similarity, paper, knn, global_knn, training_test_knn, adaptive_knn_1,
                    adaptive_knn_2, clustering.
                  title: Method
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                name:
                  maxLength: 64
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                  title: Name
                  type: string
              required:
              - name
              additionalProperties: false
      security:
      - key:
        - adapt
      - {}
    get:
      tags:
      - domains
      summary: List Domains
      description: Each domain's state, without its clips and versions.
      operationId: list_domains
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The last page's `next_cursor`.
          title: Cursor
        description: The last page's `next_cursor`.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/DomainPage'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
  /v1/domains/{name}:
    get:
      tags:
      - domains
      summary: Get Domain
      operationId: get_domain
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Domain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            ETag:
              $ref: '#/components/headers/ETag'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
    delete:
      tags:
      - domains
      summary: Delete Domain
      description: Delete its clips, labels and versions, and refit the domains in its `used_by`.
      operationId: delete_domain
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: predictions
        in: query
        required: false
        schema:
          enum:
          - keep
          - delete
          type: string
          description: '`delete` also deletes its predictions, and takes them out of profiles.'
          default: keep
          title: Predictions
        description: '`delete` also deletes its predictions, and takes them out of profiles.'
      - name: if-match
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The domain's `etag`. If it has changed since, nothing is done.
          title: If-Match
        description: The domain's `etag`. If it has changed since, nothing is done.
      responses:
        '204':
          description: Successful Response
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '202':
          description: Deleted, but not yet off the disks. Poll `Location`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deletion'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '412':
          description: The domain has changed since its `etag` was read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem412'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - erase
      - {}
  /v1/domains/{name}/clips:
    post:
      tags:
      - domains
      summary: Add Clips
      description: Add clips or correct labels, and start a job that fits the active version with that
        edit.
      operationId: add_clips
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: idempotency-key
        in: header
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          description: Send the same request with the same key to get the first one's outcome.
          title: Idempotency-Key
        description: Send the same request with the same key to get the first one's outcome.
      - name: if-match
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The domain's `etag`. If it has changed since, nothing is done.
          title: If-Match
        description: The domain's `etag`. If it has changed since, nothing is done.
      responses:
        '202':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/EditedDomain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            ETag:
              $ref: '#/components/headers/ETag'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '408':
          description: The upload stalled, or came too slowly.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem408'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '415':
          description: The body has a type that this request doesn't take.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem415'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '429':
          description: The key's share of the queue is full. Retry-After says when to try again.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem429'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '412':
          description: The domain has changed since its `etag` was read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem412'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              title: ClipsForm
              type: object
              properties:
                videos:
                  type: array
                  items:
                    type: string
                    format: binary
                    description: A clip, under a name of its own.
                labels:
                  type: string
                  format: binary
                  description: CSV, TSV, XLSX or JSON, with a row for each labelled video.
                ratings:
                  type: string
                  contentMediaType: application/json
                  description: Labels as `[{"clip", "trait", "value", "rater"}]`. They overrule the table's.
                comparisons:
                  type: string
                  contentMediaType: application/json
                  description: Choices as `[{"left", "right", "trait", "winner", "rater"}]`, or a table.
                subjects:
                  type: string
                  contentMediaType: application/json
                  description: The person in each clip, by its file name. Null clears one.
                base_version:
                  description: The version to build on. Else the active one.
                  title: Base Version
                  maximum: 1000000000
                  minimum: 1
                  type: integer
                remove:
                  description: The file name of a clip to leave out. It may be repeated.
                  title: Remove
                  items:
                    type: string
                  type: array
                activate:
                  description: False fits a version without activating it.
                  title: Activate
                  type: boolean
                scale:
                  description: The labels' range, such as `1-5`. Else the domain's, or 0-1.
                  title: Scale
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                columns:
                  description: 'JSON that maps headings to ours, as `{"Q1_1": "openness"}`.'
                  title: Columns
                  type: string
                ratings_scale:
                  description: The range of `ratings`. Else the table's or the domain's, or 0-1.
                  title: Ratings Scale
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                traits:
                  description: 'Traits of your own, beside the Big Five: with commas.'
                  title: Traits
                  items:
                    maxLength: 200
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                    type: string
                  type: array
                source:
                  description: 'Addresses of videos: repeated, or one on each line.'
                  title: Source
                  items:
                    maxLength: 4096
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                    type: string
                  type: array
                sources:
                  description: 'Other labelled domains to learn from: repeated, or with commas.'
                  title: Sources
                  items:
                    maxLength: 64
                    pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                    type: string
                  type: array
                method:
                  description: One of auto, similarity, paper, knn, global_knn, training_test_knn, adaptive_knn_1,
                    adaptive_knn_2, clustering.
                  title: Method
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  type: string
                clear_sources:
                  description: Stop learning from other domains.
                  title: Clear Sources
                  type: boolean
              required: []
              additionalProperties: false
      security:
      - key:
        - adapt
      - {}
  /v1/domains/{name}/versions/{version}:
    get:
      tags:
      - domains
      summary: Get Version
      description: One version, with each of its clips' labels and scores.
      operationId: get_version
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: version
        in: path
        required: true
        schema:
          type: integer
          maximum: 1000000000
          minimum: 1
          title: Version
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/VersionDetail'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
  /v1/domains/{name}/active-version:
    put:
      tags:
      - domains
      summary: Set Active Version
      description: Release a version, or roll back.
      operationId: set_active_version
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: if-match
        in: header
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The domain's `etag`. If it has changed since, nothing is done.
          title: If-Match
        description: The domain's `etag`. If it has changed since, nothing is done.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ActiveVersion'
            example:
              version: 1
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Domain'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            ETag:
              $ref: '#/components/headers/ETag'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '412':
          description: The domain has changed since its `etag` was read.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem412'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
  /v1/domains/{name}/suggestions:
    get:
      tags:
      - domains
      summary: List Suggestions
      description: The unlabelled clips that are most worth labelling next, and the pairs to compare.
      operationId: list_suggestions
      parameters:
      - name: name
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Name
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 100
          minimum: 1
          default: 10
          title: Limit
      - name: version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: Else the active one.
          title: Version
        description: Else the active one.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Suggestions'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
  /v1/labels:preview:
    post:
      tags:
      - domains
      summary: Preview Labels
      description: What an edit with these labels would store. It needs no video, and stores nothing.
      operationId: preview_labels
      requestBody:
        content:
          multipart/form-data:
            schema:
              properties:
                labels:
                  type: string
                  format: binary
                  description: CSV, TSV, XLSX or JSON, with a row for each labelled video.
                ratings:
                  type: string
                  contentMediaType: application/json
                  description: Labels as `[{"clip", "trait", "value", "rater"}]`. They overrule the table's.
                comparisons:
                  type: string
                  contentMediaType: application/json
                  description: Choices as `[{"left", "right", "trait", "winner", "rater"}]`, or a table.
                subjects:
                  type: string
                  contentMediaType: application/json
                  description: The person in each clip, by its file name. Null clears one.
                base_version:
                  type: integer
                  maximum: 1000000000.0
                  minimum: 1.0
                  title: Base Version
                  description: The version to build on. Else the active one.
                remove:
                  items:
                    type: string
                  type: array
                  title: Remove
                  description: The file name of a clip to leave out. It may be repeated.
                scale:
                  type: string
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  title: Scale
                  description: The labels' range, such as `1-5`. Else the domain's, or 0-1.
                columns:
                  type: string
                  title: Columns
                  description: 'JSON that maps headings to ours, as `{"Q1_1": "openness"}`.'
                ratings_scale:
                  type: string
                  maxLength: 200
                  minLength: 1
                  pattern: ^[^\x00-\x1f\x7f]+$
                  title: Ratings Scale
                  description: The range of `ratings`. Else the table's or the domain's, or 0-1.
                traits:
                  items:
                    type: string
                    maxLength: 200
                    minLength: 1
                    pattern: ^[^\x00-\x1f\x7f]+$
                  type: array
                  title: Traits
                  description: 'Traits of your own, beside the Big Five: with commas.'
                filenames:
                  items:
                    type: string
                  type: array
                  title: Filenames
                  description: 'Of the videos to be sent: repeated, or one on each line.'
                domain:
                  type: string
                  maxLength: 64
                  pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
                  title: Domain
                  description: Whose clips and scale apply.
              additionalProperties: false
              type: object
              required: []
              title: PreviewForm
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LabelPreview'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '408':
          description: The upload stalled, or came too slowly.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem408'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '415':
          description: The body has a type that this request doesn't take.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem415'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '429':
          description: The key's share of the queue is full. Retry-After says when to try again.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem429'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
  /v1/jobs/{id}:
    get:
      tags:
      - jobs
      summary: Get Job
      operationId: get_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - predict
      - key:
        - adapt
      - {}
  /v1/jobs/{id}/cancel:
    post:
      tags:
      - jobs
      summary: Cancel Job
      description: Stop a prediction or a domain job. It publishes nothing, and asking again is harmless.
      operationId: cancel_job
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Job'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - predict
      - key:
        - adapt
      - {}
  /v1/deletions/{id}:
    get:
      tags:
      - jobs
      summary: Get Deletion
      description: How a deletion that was answered with 202 stands. It is remembered for a week.
      operationId: get_deletion
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deletion'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - erase
      - {}
  /v1/subjects:
    get:
      tags:
      - subjects
      summary: List Subjects
      description: Every profile, in the order of the subjects' ids.
      operationId: list_subjects
      parameters:
      - name: updated_since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          description: Only subjects changed at or after this time.
          title: Updated Since
        description: Only subjects changed at or after this time.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The last page's `next_cursor`.
          title: Cursor
        description: The last page's `next_cursor`.
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            const: embedding
            type: string
          title: Include
      - name: domain
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          description: Leave out for the base model.
          title: Domain
        description: Leave out for the base model.
      - name: version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: The domain's. By default its active one.
          title: Version
        description: The domain's. By default its active one.
      - name: model
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: A base model's id. By default the active one.
          title: Model
        description: A base model's id. By default the active one.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/SubjectPage'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/subjects:search:
    get:
      tags:
      - subjects
      summary: Search Subjects
      description: Everyone of whom anything is stored, also those who have no profile.
      operationId: search_subjects
      parameters:
      - name: search
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: A part of the id.
          title: Search
        description: A part of the id.
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The last page's `next_cursor`.
          title: Cursor
        description: The last page's `next_cursor`.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/FoundSubjectPage'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - read
      - {}
  /v1/subjects/{id}:
    get:
      tags:
      - subjects
      summary: Get Subject
      description: A person's traits over all their clips.
      operationId: get_subject
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            const: embedding
            type: string
          title: Include
      - name: domain
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          description: Leave out for the base model.
          title: Domain
        description: Leave out for the base model.
      - name: version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: The domain's. By default its active one.
          title: Version
        description: The domain's. By default its active one.
      - name: model
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: A base model's id. By default the active one.
          title: Model
        description: A base model's id. By default the active one.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Subject'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
    delete:
      tags:
      - subjects
      summary: Erase Subject
      description: Erase a person's predictions, profiles and clips in domains, and refit those domains.
      operationId: erase_subject
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      responses:
        '204':
          description: Successful Response
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '202':
          description: Deleted, but not yet off the disks. Poll `Location`.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Deletion'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Location:
              $ref: '#/components/headers/Location'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - erase
      - {}
  /v1/erasures:preview:
    get:
      tags:
      - subjects
      summary: Preview Erasure
      description: What erasing this person would take, and which domains it would stop. Nothing is changed.
      operationId: preview_erasure
      parameters:
      - name: subject
        in: query
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Subject
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ErasurePreview'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - key:
        - erase
      - {}
  /v1/erasures:lookup:
    post:
      tags:
      - subjects
      summary: Look Up Erasures
      description: Which of these were erased, so that you can take them out of your own files.
      operationId: look_up_erasures
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ErasuresLookup'
            example:
              subjects:
              - user-17
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Erasures'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - predict
      - key:
        - read
      - key:
        - erase
      - {}
  /v1/subjects:lookup:
    post:
      tags:
      - subjects
      summary: Look Up Subjects
      description: Up to 1,000 profiles in one request.
      operationId: look_up_subjects
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/Lookup'
            example:
              ids:
              - user-17
              - user-18
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/LookupResult'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/subjects:export:
    get:
      tags:
      - subjects
      summary: Export Subjects
      description: Stream every profile, all on the model and version with which the export begins.
      operationId: export_subjects
      parameters:
      - name: format
        in: query
        required: false
        schema:
          enum:
          - jsonl
          - csv
          type: string
          default: jsonl
          title: Format
      - name: updated_since
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          description: Only subjects changed at or after this time.
          title: Updated Since
        description: Only subjects changed at or after this time.
      - name: include
        in: query
        required: false
        schema:
          type: array
          items:
            const: embedding
            type: string
          title: Include
      - name: domain
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          description: Leave out for the base model.
          title: Domain
        description: Leave out for the base model.
      - name: version
        in: query
        required: false
        schema:
          anyOf:
          - type: integer
            maximum: 1000000000
            minimum: 1
          - type: 'null'
          description: The domain's. By default its active one.
          title: Version
        description: The domain's. By default its active one.
      - name: model
        in: query
        required: false
        schema:
          anyOf:
          - type: string
            minLength: 1
            maxLength: 200
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          description: A base model's id. By default the active one.
          title: Model
        description: A base model's id. By default the active one.
      responses:
        '200':
          description: One record a line.
          content:
            application/x-ndjson:
              schema:
                type: string
            text/csv:
              schema:
                type: string
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Content-Disposition:
              description: A name for the file.
              schema:
                type: string
            X-Profiles-Unavailable:
              description: How many subjects are left out, who have counted clips, but none that counts
                on this model.
              schema:
                type: string
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '409':
          description: The request conflicts with the current state.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem409'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/changes:
    get:
      tags:
      - subjects
      summary: List Changes
      description: Every change to profiles, in commit order, for as long as `/v1/limits` says.
      operationId: list_changes
      parameters:
      - name: limit
        in: query
        required: false
        schema:
          type: integer
          maximum: 1000
          minimum: 1
          default: 100
          title: Limit
      - name: cursor
        in: query
        required: false
        schema:
          anyOf:
          - type: string
          - type: 'null'
          description: The last reply's `next_cursor`, or `latest` to pass over all that has happened.
            Without one, the feed starts at its oldest entry.
          title: Cursor
        description: The last reply's `next_cursor`, or `latest` to pass over all that has happened. Without
          one, the feed starts at its oldest entry.
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ChangePage'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '410':
          description: What the request goes on from is gone for good.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem410'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - read
      - {}
  /v1/model:
    get:
      tags:
      - service
      summary: Get Model
      description: The card of the model that takes new jobs, as data.
      operationId: get_model
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelCard'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - predict
      - key:
        - read
      - key:
        - adapt
      - key:
        - erase
      - {}
  /v1/models:
    get:
      tags:
      - service
      summary: List Models
      description: Every base model that a worker has been started with, and how a roll-out stands.
      operationId: list_models
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ModelList'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - predict
      - key:
        - read
      - key:
        - adapt
      - key:
        - erase
      - {}
  /v1/models/active:
    put:
      tags:
      - service
      summary: Set Active Model
      description: Go back to a retired model, force a staged one through, or end a roll-out.
      operationId: set_active_model
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ActiveModel'
            example:
              id: default-3f9a1c07b2e4
        required: true
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '202':
          description: Staged, until it has a worker and every domain.
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Model'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '413':
          description: Past a limit on size or length.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem413'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
  /v1/limits:
    get:
      tags:
      - service
      summary: Get Limits
      description: What the service accepts, so that a client can check before it uploads.
      operationId: get_limits
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/ServiceLimits'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - predict
      - key:
        - read
      - key:
        - adapt
      - key:
        - erase
      - {}
  /v1/key:
    get:
      tags:
      - service
      summary: Get Key
      description: What the presented key may do.
      operationId: get_key
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/KeyRights'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - predict
      - key:
        - read
      - key:
        - adapt
      - key:
        - erase
      - {}
  /v1/webhooks:
    get:
      tags:
      - webhooks
      summary: List Webhooks
      description: The endpoints that the operator has named, and whether each still gets events.
      operationId: list_webhooks
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookEndpoints'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - read
      - key:
        - adapt
      - {}
  /v1/webhooks/{id}/resume:
    post:
      tags:
      - webhooks
      summary: Resume Webhook
      description: Send new events again to an endpoint that answered 410.
      operationId: resume_webhook
      parameters:
      - name: id
        in: path
        required: true
        schema:
          type: string
          minLength: 1
          maxLength: 200
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/WebhookEndpoint'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '400':
          description: The request can't be parsed.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem400'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '422':
          description: A parameter, a video or a label table can't be used.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem422'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
        '404':
          description: There is no such thing.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem404'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '507':
          description: The disk is full.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem507'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security:
      - key:
        - adapt
      - {}
  /health/live:
    get:
      tags:
      - service
      summary: Get Liveness
      operationId: get_liveness
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Liveness'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
      security: []
  /health/ready:
    get:
      tags:
      - service
      summary: Get Readiness
      description: 503, with the cause, unless a clip can be scored.
      operationId: get_readiness
      responses:
        '200':
          description: Successful Response
          content:
            application/json:
              schema:
                $ref: '#/components/schemas/Readiness'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security: []
  /metrics:
    get:
      tags:
      - service
      summary: Get Metrics
      description: Prometheus metrics.
      operationId: get_metrics
      responses:
        '200':
          description: Successful Response
          content:
            text/plain:
              schema:
                type: string
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '403':
          description: The key lacks the scope, or a source isn't allowed. With no keys, the request came
            from another host or site.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem403'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
        '401':
          description: The service has API keys, and none of them was presented.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem401'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            WWW-Authenticate:
              $ref: '#/components/headers/WWW-Authenticate'
        '503':
          description: The service can't do this at the moment.
          content:
            application/problem+json:
              schema:
                $ref: '#/components/schemas/ProblemDetails'
              examples:
                problem:
                  $ref: '#/components/examples/problem503'
          headers:
            X-Request-Id:
              $ref: '#/components/headers/X-Request-Id'
            Retry-After:
              $ref: '#/components/headers/Retry-After'
      security:
      - key:
        - read
      - {}
webhooks:
  prediction:
    post:
      tags:
      - webhooks
      summary: Prediction Finished
      description: Sent to each configured endpoint, signed as Standard Webhooks. Answer with any 2xx.
      operationId: prediction_finished
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/PredictionEvent'
        required: true
      responses:
        '200':
          description: Received. Any 2xx will do.
      security: []
  domain:
    post:
      tags:
      - webhooks
      summary: Domain Job Finished
      description: Sent to each configured endpoint, signed as Standard Webhooks. Answer with any 2xx.
      operationId: domain_job_finished
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/DomainEvent'
        required: true
      responses:
        '200':
          description: Received. Any 2xx will do.
      security: []
  change:
    post:
      tags:
      - webhooks
      summary: Profiles Changed
      description: Each entry of the change feed, sent likewise where THINSLICE_WEBHOOK_CHANGES is set.
      operationId: profiles_changed
      requestBody:
        content:
          application/json:
            schema:
              $ref: '#/components/schemas/ChangeEvent'
        required: true
      responses:
        '200':
          description: Received. Any 2xx will do.
      security: []
components:
  schemas:
    ActiveModel:
      properties:
        id:
          type: string
          maxLength: 200
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Id
      additionalProperties: false
      type: object
      required:
      - id
      title: ActiveModel
    ActiveVersion:
      properties:
        version:
          type: integer
          maximum: 1000000000.0
          minimum: 1.0
          title: Version
      additionalProperties: false
      type: object
      required:
      - version
      title: ActiveVersion
    AffectedDomain:
      properties:
        name:
          type: string
          title: Name
        clips:
          items:
            type: string
          type: array
          title: Clips
          description: Their file names. Empty if it only learnt from them.
        versions:
          items:
            type: integer
          type: array
          title: Versions
          description: These are removed, and the active one is refitted.
        stops:
          type: boolean
          title: Stops
          description: Whether too few clips are left, so that it stops answering.
      type: object
      required:
      - name
      - clips
      - versions
      - stops
      title: AffectedDomain
      description: What an erasure takes from one domain.
    Agreement:
      properties:
        raters:
          type: integer
          title: Raters
        raters_per_clip:
          type: number
          title: Raters Per Clip
          description: The mean over labelled clips.
        icc:
          anyOf:
          - type: number
          - type: 'null'
          title: Icc
          description: The mean over the traits.
        reliability:
          anyOf:
          - type: number
          - type: 'null'
          title: Reliability
          description: The mean over the traits.
        best_accuracy:
          type: number
          title: Best Accuracy
          description: The mean over the traits.
        traits:
          additionalProperties:
            $ref: '#/components/schemas/TraitAgreement'
          type: object
          title: Traits
        outlying_raters:
          items:
            $ref: '#/components/schemas/OutlyingRater'
          type: array
          title: Outlying Raters
          description: Those who disagree with all the others. Their ratings still count.
      type: object
      required:
      - raters
      - raters_per_clip
      - icc
      - reliability
      - best_accuracy
      - traits
      - outlying_raters
      title: Agreement
      description: Raters' agreement. Correlations are null where there is too little to measure them
        on.
    Alignment:
      properties:
        words:
          items:
            $ref: '#/components/schemas/Word'
          type: array
          title: Words
          description: The scored person's words, and nobody else's.
        faces:
          items:
            $ref: '#/components/schemas/FaceSighting'
          type: array
          title: Faces
          description: Where the followed face was seen.
      type: object
      required:
      - words
      - faces
      title: Alignment
    Answer:
      properties:
        text:
          type: string
          title: Text
        columns:
          additionalProperties:
            type: string
          type: object
          title: Columns
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
      type: object
      required:
      - text
      title: Answer
      description: One answer to a question. Send the table again with its `columns` added, and its `scale`.
    Batch:
      properties:
        items:
          items:
            $ref: '#/components/schemas/BatchItem'
          type: array
          maxItems: 1000
          minItems: 1
          title: Items
        allow_erased:
          type: boolean
          title: Allow Erased
          description: Score clips of people who were erased. Without it they get `subject_erased`.
          default: false
      additionalProperties: false
      type: object
      required:
      - items
      title: Batch
    BatchItem:
      properties:
        domain:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          title: Domain
          description: Score with this domain's active version.
        version:
          anyOf:
          - type: integer
            maximum: 1000000000.0
            minimum: 1.0
          - type: 'null'
          title: Version
          description: Score with this version of it instead.
        subject:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Subject
          description: The person whom the clip shows.
        reference:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Reference
          description: Your own id for the video.
        profile:
          $ref: '#/components/schemas/ProfileChoice'
          default: auto
        allow_erased:
          anyOf:
          - type: boolean
          - type: 'null'
          title: Allow Erased
          description: Whether to score a person who was erased. By default a single request does, and
            an item of a batch follows its batch.
        source:
          type: string
          maxLength: 4096
          minLength: 1
          pattern: ^[^\x00-\x1f\x7f]+$
          title: Source
          description: An `s3://`, `file://` or `https://` address in an allowed folder.
        idempotency_key:
          anyOf:
          - type: string
            maxLength: 255
          - type: 'null'
          title: Idempotency Key
          description: As the header of a single request.
      additionalProperties: false
      type: object
      required:
      - source
      title: BatchItem
    BatchOutcome:
      properties:
        prediction:
          anyOf:
          - $ref: '#/components/schemas/Prediction'
          - type: 'null'
        error:
          anyOf:
          - $ref: '#/components/schemas/ProblemDetails'
          - type: 'null'
      type: object
      required:
      - prediction
      - error
      title: BatchOutcome
      description: Either the prediction, or why this item was refused.
    BatchResult:
      properties:
        items:
          items:
            $ref: '#/components/schemas/BatchOutcome'
          type: array
          title: Items
          description: In the order sent.
      type: object
      required:
      - items
      title: BatchResult
      examples:
      - items:
        - prediction:
            id: 06653a1c2f4e80d1b7a94c3e5f60728a
            status: queued
            subject: user-17
            reference: video-4021
            filename: clip.mp4
            sha256: null
            model:
              id: null
              domain: null
              version: null
              device: null
              runtime: null
            release: null
            traits: null
            modalities: null
            warnings: []
            language: null
            speaker: null
            in_profile: null
            profile_reason: null
            waiting_reason: null
            error: null
            duration: null
            timings: {}
            contributions: null
            alignment: null
            segments: null
            embedding: null
            measures: null
            created_at: '2027-01-04T09:30:00Z'
            finished_at: null
          error: null
        - prediction: null
          error:
            type: about:blank
            title: Not Found
            status: 404
            code: unknown_domain
            detail: There is no domain 'cooking'. GET /v1/domains lists them.
            errors: []
    Change:
      properties:
        id:
          type: string
          title: Id
          description: Also a `cursor` for the entries after this one.
        type:
          $ref: '#/components/schemas/ChangeType'
        created_at:
          type: string
          format: date-time
          title: Created At
        subject:
          anyOf:
          - type: string
          - type: 'null'
          title: Subject
          description: For `subject.updated`, until the person is erased.
        uid:
          anyOf:
          - type: string
          - type: 'null'
          title: Uid
          description: For `subject.updated` and `subject.erased`.
        domain:
          anyOf:
          - type: string
          - type: 'null'
          title: Domain
          description: For `domain.activated` and `domain.deleted`.
        version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Version
          description: For `domain.activated`. Null when an erasure has left it without one.
        model:
          anyOf:
          - type: string
          - type: 'null'
          title: Model
          description: The base model's id, for an activation.
      type: object
      required:
      - id
      - type
      - created_at
      - subject
      - uid
      - domain
      - version
      - model
      title: Change
      description: What has changed. Read the profiles for what they are now.
    ChangeEvent:
      properties:
        type:
          $ref: '#/components/schemas/ChangeType'
        timestamp:
          type: string
          format: date-time
          title: Timestamp
        data:
          $ref: '#/components/schemas/Change'
      type: object
      required:
      - type
      - timestamp
      - data
      title: ChangeEvent
    ChangePage:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Change'
          type: array
          title: Items
          description: The oldest first.
        next_cursor:
          type: string
          title: Next Cursor
          description: Keep it, and pass it as `cursor` for what follows.
        has_more:
          type: boolean
          title: Has More
          description: Whether more entries are waiting already.
      type: object
      required:
      - items
      - next_cursor
      - has_more
      title: ChangePage
      examples:
      - items:
        - id: 5812-6653a1c3f1d20
          type: subject.updated
          created_at: '2027-01-04T09:30:01.250000Z'
          subject: user-17
          uid: u9f2c41d07be84a36c5d1e0f8a7b36254
          domain: null
          version: null
          model: null
        next_cursor: 5812-6653a1c3f1d20
        has_more: false
    ChangeType:
      type: string
      enum:
      - subject.updated
      - subject.erased
      - domain.activated
      - domain.deleted
      - model.activated
      title: ChangeType
    ChoiceAgreement:
      properties:
        choices:
          type: integer
          title: Choices
          description: The comparisons that it is measured on. Ties are left out.
        share:
          type: number
          title: Share
        interval:
          items:
            type: number
          type: array
          title: Interval
          description: At 95% confidence.
      type: object
      required:
      - choices
      - share
      - interval
      title: ChoiceAgreement
      description: How often the clip that a rater chose has the higher score. Chance is 0.5.
    ClipError:
      properties:
        name:
          type: string
          title: Name
        held_out:
          type: boolean
          title: Held Out
        labels:
          additionalProperties:
            type: number
          type: object
          title: Labels
        before:
          additionalProperties:
            type: number
          type: object
          title: Before
          description: The base model's scores.
        after:
          additionalProperties:
            type: number
          type: object
          title: After
        error:
          type: number
          title: Error
          description: The mean distance of `after` from the labels.
        worst_trait:
          anyOf:
          - type: string
          - type: 'null'
          title: Worst Trait
          description: Whose label stands most apart.
        worst_error:
          anyOf:
          - type: number
          - type: 'null'
          title: Worst Error
          description: How far that label's error is from the trait's median error.
        suspect:
          type: boolean
          title: Suspect
          description: Whether that label is so far off that it may be a mistake.
      type: object
      required:
      - name
      - held_out
      - labels
      - before
      - after
      - error
      - suspect
      title: ClipError
      description: One labelled clip, scored by a fit that left its person out. Each map is by trait.
    ClipToLabel:
      properties:
        prediction:
          type: string
          title: Prediction
        filename:
          type: string
          title: Filename
        reference:
          anyOf:
          - type: string
          - type: 'null'
          title: Reference
        subject:
          anyOf:
          - type: string
          - type: 'null'
          title: Subject
      type: object
      required:
      - prediction
      - filename
      - reference
      - subject
      title: ClipToLabel
    ColumnUse:
      properties:
        heading:
          type: string
          title: Heading
          description: As written. It is the key to use in `columns`.
        other_headings:
          items:
            type: string
          type: array
          title: Other Headings
          description: Its text in the header's other rows.
          default: []
        becomes:
          anyOf:
          - type: string
          - type: 'null'
          title: Becomes
          description: A value of `columns`, or null if not read.
        reversed:
          type: boolean
          title: Reversed
          description: Whether it is reverse-coded.
          default: false
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
          description: Its own range, if it has one.
        rater:
          anyOf:
          - type: string
          - type: 'null'
          title: Rater
          description: The rater whose column this is.
        video:
          anyOf:
          - type: string
          - type: 'null'
          title: Video
          description: The video whose column this is.
        note:
          anyOf:
          - type: string
          - type: 'null'
          title: Note
          description: Why it isn't read, if it looks as if it should be.
        examples:
          items:
            type: string
          type: array
          title: Examples
          description: Its first few different cells.
          default: []
      type: object
      required:
      - heading
      title: ColumnUse
      description: What a column became, or in a long table one of the names in its trait column.
    Comparisons:
      properties:
        count:
          type: integer
          title: Count
        ties:
          type: integer
          title: Ties
        clips:
          type: integer
          title: Clips
        groups:
          type: integer
          title: Groups
          description: Sets of clips that no comparison joins. 1 is best.
        agreement:
          anyOf:
          - $ref: '#/components/schemas/ChoiceAgreement'
          - type: 'null'
          description: With each clip scored by a fit that saw none of its person's comparisons.
        scale:
          type: string
          title: Scale
          description: How the scale of the scores was set.
        summary:
          type: string
          title: Summary
      type: object
      required:
      - count
      - ties
      - clips
      - groups
      - agreement
      - scale
      - summary
      title: Comparisons
      description: One trait's comparisons, among the clips that shaped the version.
    Contributions:
      properties:
        face:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
        scene:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
        voice:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
        words:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
      type: object
      title: Contributions
      description: The base model's scores minus its scores without each modality. Null for an unused
        one.
    Coverage:
      properties:
        profiles:
          type: integer
          title: Profiles
          description: Subjects who have a profile on this model.
        profiles_missing:
          type: integer
          title: Profiles Missing
          description: Subjects whose clips were all scored by models with another `label_set`.
        clips_missing:
          type: integer
          title: Clips Missing
          description: Counted clips that only other models have scored.
      type: object
      required:
      - profiles
      - profiles_missing
      - clips_missing
      title: Coverage
      description: How much of the catalogue a model covers. Running the backfills again fills the gaps.
    Deletion:
      properties:
        id:
          type: string
          title: Id
        status:
          type: string
          enum:
          - pending
          - done
          title: Status
      type: object
      required:
      - id
      - status
      title: Deletion
      description: No request can read what was deleted. It is `done` once it has left the disks too.
      examples:
      - id: 06653a1c2f4e80d1b7a94c3e5f60728a
        status: pending
    Domain:
      properties:
        clips:
          type: integer
          title: Clips
        labelled:
          type: integer
          title: Labelled
          description: Clips with a rating or a comparison, but for `test` ones.
        comparisons:
          type: integer
          title: Comparisons
        traits:
          items:
            type: string
          type: array
          title: Traits
          description: Its own, beside the Big Five.
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
          description: The range on which a correction's labels are read.
        sources:
          items:
            type: string
          type: array
          title: Sources
          description: The domains that it learns from.
        method:
          type: string
          title: Method
        name:
          type: string
          title: Name
        state:
          $ref: '#/components/schemas/DomainState'
        active_version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Active Version
        newest_version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Newest Version
          description: The last one that a request made.
        job:
          $ref: '#/components/schemas/Job'
          description: The job that this request started, or else the latest.
        etag:
          type: string
          title: Etag
          description: Send it as `If-Match` to edit only what you have seen.
        created_at:
          type: string
          format: date-time
          title: Created At
        versions:
          items:
            $ref: '#/components/schemas/Version'
          type: array
          title: Versions
          description: The oldest first.
        videos:
          items:
            $ref: '#/components/schemas/DomainVideo'
          type: array
          title: Videos
        used_by:
          items:
            type: string
          type: array
          title: Used By
          description: Domains that would lose versions if it were deleted.
      type: object
      required:
      - clips
      - labelled
      - comparisons
      - traits
      - scale
      - sources
      - method
      - name
      - state
      - active_version
      - newest_version
      - job
      - etag
      - created_at
      - versions
      - videos
      - used_by
      title: Domain
      description: A domain with its versions, and with the clips that the next edit builds on.
      examples:
      - clips: 3
        labelled: 3
        comparisons: 0
        traits: []
        scale: 1-5
        sources: []
        method: auto
        name: cooking
        state: ready
        active_version: 1
        newest_version: 1
        job:
          id: 06653a1c2f4e80d1b7a94c3e5f60728a
          kind: domain
          status: running
          reason: requested
          progress: 0.25
          stage: encoding
          clips_done: 1
          clips_total: 3
          domain: cooking
          version: null
          waiting_reason: null
          error: null
          created_at: '2027-01-04T09:30:00Z'
          finished_at: null
        etag: '"5f60728a-3"'
        created_at: '2027-01-04T09:30:00Z'
        versions:
        - version: 1
          active: true
          model_id: default-3f9a1c07b2e4
          usable: true
          reason: requested
          refit_of: null
          created_at: '2027-01-04T09:30:01.250000Z'
          report:
            format: 1
            model_id: default-3f9a1c07b2e4
            terms: CC BY-NC 4.0.
            method: similarity
            adapted: true
            summary: Adapted to 3 labelled clips.
            effect: null
            next_step: null
            notes: []
            turned_round: []
            clips:
              used:
              - anna.mp4
              - ben.mp4
              - chen.mp4
              labelled: 3
              people: 3
              set_aside: []
              held_out: []
            errors:
              openness:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              conscientiousness:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              extraversion:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              agreeableness:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              neuroticism:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
            ranking: null
            own_traits: {}
            comparisons: {}
            agreement: null
            holdout: null
            clip_errors: []
            moves: null
            similarity: []
            similarity_summary: null
            shift: null
            strength: {}
            intervals:
              openness: 0.17
              conscientiousness: 0.17
              extraversion: 0.17
              agreeableness: 0.17
              neuroticism: 0.17
        videos:
        - filename: anna.mp4
          subject: anna
          labels:
            openness: 0.75
            conscientiousness: 0.5
            extraversion: 0.83
            agreeableness: 0.67
            neuroticism: 0.25
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        - filename: ben.mp4
          subject: ben
          labels:
            openness: 0.67
            conscientiousness: 0.58
            extraversion: 0.5
            agreeableness: 0.58
            neuroticism: 0.42
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        - filename: chen.mp4
          subject: chen
          labels:
            openness: 0.83
            conscientiousness: 0.67
            extraversion: 0.75
            agreeableness: 0.75
            neuroticism: 0.33
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        used_by: []
    DomainEvent:
      properties:
        type:
          type: string
          enum:
          - domain.succeeded
          - domain.failed
          - domain.canceled
          title: Type
        timestamp:
          type: string
          format: date-time
          title: Timestamp
        data:
          $ref: '#/components/schemas/Job'
      type: object
      required:
      - type
      - timestamp
      - data
      title: DomainEvent
    DomainPage:
      properties:
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Cursor
          description: Pass as `cursor` for more. Null on the last page.
        items:
          items:
            $ref: '#/components/schemas/DomainSummary'
          type: array
          title: Items
      type: object
      required:
      - next_cursor
      - items
      title: DomainPage
      examples:
      - next_cursor: null
        items:
        - clips: 3
          labelled: 3
          comparisons: 0
          traits: []
          scale: 1-5
          sources: []
          method: auto
          name: cooking
          state: ready
          active_version: 1
          newest_version: 1
          job:
            id: 06653a1c2f4e80d1b7a94c3e5f60728a
            kind: domain
            status: running
            reason: requested
            progress: 0.25
            stage: encoding
            clips_done: 1
            clips_total: 3
            domain: cooking
            version: null
            waiting_reason: null
            error: null
            created_at: '2027-01-04T09:30:00Z'
            finished_at: null
          etag: '"5f60728a-3"'
          created_at: '2027-01-04T09:30:00Z'
    DomainState:
      type: string
      enum:
      - ready
      - pending
      - inactive
      - failed
      title: DomainState
      description: '`ready` takes predictions, and `pending` waits for a job.


        `inactive` waits for one of its versions to be activated, and `failed` for a request.'
    DomainSummary:
      properties:
        clips:
          type: integer
          title: Clips
        labelled:
          type: integer
          title: Labelled
          description: Clips with a rating or a comparison, but for `test` ones.
        comparisons:
          type: integer
          title: Comparisons
        traits:
          items:
            type: string
          type: array
          title: Traits
          description: Its own, beside the Big Five.
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
          description: The range on which a correction's labels are read.
        sources:
          items:
            type: string
          type: array
          title: Sources
          description: The domains that it learns from.
        method:
          type: string
          title: Method
        name:
          type: string
          title: Name
        state:
          $ref: '#/components/schemas/DomainState'
        active_version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Active Version
        newest_version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Newest Version
          description: The last one that a request made.
        job:
          $ref: '#/components/schemas/Job'
          description: The job that this request started, or else the latest.
        etag:
          type: string
          title: Etag
          description: Send it as `If-Match` to edit only what you have seen.
        created_at:
          type: string
          format: date-time
          title: Created At
      type: object
      required:
      - clips
      - labelled
      - comparisons
      - traits
      - scale
      - sources
      - method
      - name
      - state
      - active_version
      - newest_version
      - job
      - etag
      - created_at
      title: DomainSummary
      description: Its clips, traits, scale, sources and method are those that the next edit builds on.
    DomainVideo:
      properties:
        filename:
          type: string
          title: Filename
        subject:
          anyOf:
          - type: string
          - type: 'null'
          title: Subject
        labels:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
          description: The raters' means, from 0 to 1.
        raters:
          type: integer
          title: Raters
          description: How many gave it a label.
        comparisons:
          type: integer
          title: Comparisons
          description: How many it is in.
        split:
          anyOf:
          - type: string
            const: test
          - type: 'null'
          title: Split
          description: '`test` if it is held out of the fit.'
        set_aside:
          anyOf:
          - type: string
          - type: 'null'
          title: Set Aside
          description: Why it couldn't be used, if it couldn't.
      type: object
      required:
      - filename
      - subject
      - labels
      - raters
      - comparisons
      - split
      - set_aside
      title: DomainVideo
    Drift:
      properties:
        model:
          $ref: '#/components/schemas/ProfileModel'
        all_clips:
          type: boolean
          title: All Clips
          description: False if it covers only clips posted to the domain.
        drifted:
          type: boolean
          title: Drifted
          description: By `earlier`, or by `fitted` where that is null.
        label_clips:
          type: boolean
          title: Label Clips
          description: Whether it is worth labelling some recent clips.
        advice:
          type: string
          title: Advice
        suggestions:
          items:
            $ref: '#/components/schemas/ClipToLabel'
          type: array
          title: Suggestions
          description: The recent clips to start with.
        recent_period:
          $ref: '#/components/schemas/Period'
        earlier_period:
          $ref: '#/components/schemas/Period'
        earlier:
          anyOf:
          - $ref: '#/components/schemas/DriftComparison'
          - type: 'null'
          description: With the clips before the recent ones. Null if either are fewer than 20.
        fitted:
          anyOf:
          - $ref: '#/components/schemas/DriftComparison'
          - type: 'null'
          description: With the clips of the domain's active version, or else those of the model.
      type: object
      required:
      - model
      - all_clips
      - drifted
      - label_clips
      - advice
      - suggestions
      - recent_period
      - earlier_period
      - earlier
      - fitted
      title: Drift
    DriftComparison:
      properties:
        clips:
          type: integer
          title: Clips
          description: How many clips the reference has.
        drifted:
          type: boolean
          title: Drifted
          description: Whether any of the parts below has drifted.
        scores:
          additionalProperties:
            $ref: '#/components/schemas/ScoreShift'
          type: object
          title: Scores
        embedding:
          anyOf:
          - $ref: '#/components/schemas/EmbeddingShift'
          - type: 'null'
          description: Null if too few embeddings were kept.
        languages:
          items:
            $ref: '#/components/schemas/ShareShift'
          type: array
          title: Languages
          description: Empty if the reference records none.
        warnings:
          items:
            $ref: '#/components/schemas/ShareShift'
          type: array
          title: Warnings
      type: object
      required:
      - clips
      - drifted
      - scores
      - embedding
      - languages
      - warnings
      title: DriftComparison
    EditedDomain:
      properties:
        clips:
          type: integer
          title: Clips
        labelled:
          type: integer
          title: Labelled
          description: Clips with a rating or a comparison, but for `test` ones.
        comparisons:
          type: integer
          title: Comparisons
        traits:
          items:
            type: string
          type: array
          title: Traits
          description: Its own, beside the Big Five.
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
          description: The range on which a correction's labels are read.
        sources:
          items:
            type: string
          type: array
          title: Sources
          description: The domains that it learns from.
        method:
          type: string
          title: Method
        name:
          type: string
          title: Name
        state:
          $ref: '#/components/schemas/DomainState'
        active_version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Active Version
        newest_version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Newest Version
          description: The last one that a request made.
        job:
          $ref: '#/components/schemas/Job'
          description: The job that this request started, or else the latest.
        etag:
          type: string
          title: Etag
          description: Send it as `If-Match` to edit only what you have seen.
        created_at:
          type: string
          format: date-time
          title: Created At
        versions:
          items:
            $ref: '#/components/schemas/Version'
          type: array
          title: Versions
          description: The oldest first.
        videos:
          items:
            $ref: '#/components/schemas/DomainVideo'
          type: array
          title: Videos
        used_by:
          items:
            type: string
          type: array
          title: Used By
          description: Domains that would lose versions if it were deleted.
        table:
          anyOf:
          - $ref: '#/components/schemas/TableLayout'
          - type: 'null'
          description: How this request's label table was read.
      type: object
      required:
      - clips
      - labelled
      - comparisons
      - traits
      - scale
      - sources
      - method
      - name
      - state
      - active_version
      - newest_version
      - job
      - etag
      - created_at
      - versions
      - videos
      - used_by
      - table
      title: EditedDomain
      examples:
      - clips: 3
        labelled: 3
        comparisons: 0
        traits: []
        scale: 1-5
        sources: []
        method: auto
        name: cooking
        state: ready
        active_version: 1
        newest_version: 1
        job:
          id: 06653a1c2f4e80d1b7a94c3e5f60728a
          kind: domain
          status: running
          reason: requested
          progress: 0.25
          stage: encoding
          clips_done: 1
          clips_total: 3
          domain: cooking
          version: null
          waiting_reason: null
          error: null
          created_at: '2027-01-04T09:30:00Z'
          finished_at: null
        etag: '"5f60728a-3"'
        created_at: '2027-01-04T09:30:00Z'
        versions:
        - version: 1
          active: true
          model_id: default-3f9a1c07b2e4
          usable: true
          reason: requested
          refit_of: null
          created_at: '2027-01-04T09:30:01.250000Z'
          report:
            format: 1
            model_id: default-3f9a1c07b2e4
            terms: CC BY-NC 4.0.
            method: similarity
            adapted: true
            summary: Adapted to 3 labelled clips.
            effect: null
            next_step: null
            notes: []
            turned_round: []
            clips:
              used:
              - anna.mp4
              - ben.mp4
              - chen.mp4
              labelled: 3
              people: 3
              set_aside: []
              held_out: []
            errors:
              openness:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              conscientiousness:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              extraversion:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              agreeableness:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
              neuroticism:
                clips: 3
                before: 0.12
                after: 0.08
                ranking_before: null
                ranking_after: null
                constant: null
                correlation: null
                correlation_interval: null
            ranking: null
            own_traits: {}
            comparisons: {}
            agreement: null
            holdout: null
            clip_errors: []
            moves: null
            similarity: []
            similarity_summary: null
            shift: null
            strength: {}
            intervals:
              openness: 0.17
              conscientiousness: 0.17
              extraversion: 0.17
              agreeableness: 0.17
              neuroticism: 0.17
        videos:
        - filename: anna.mp4
          subject: anna
          labels:
            openness: 0.75
            conscientiousness: 0.5
            extraversion: 0.83
            agreeableness: 0.67
            neuroticism: 0.25
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        - filename: ben.mp4
          subject: ben
          labels:
            openness: 0.67
            conscientiousness: 0.58
            extraversion: 0.5
            agreeableness: 0.58
            neuroticism: 0.42
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        - filename: chen.mp4
          subject: chen
          labels:
            openness: 0.83
            conscientiousness: 0.67
            extraversion: 0.75
            agreeableness: 0.75
            neuroticism: 0.33
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        used_by: []
        table:
          header_rows:
          - 1
          columns:
          - heading: video
            other_headings: []
            becomes: video
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: rater
            other_headings: []
            becomes: rater
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: openness
            other_headings: []
            becomes: openness
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: conscientiousness
            other_headings: []
            becomes: conscientiousness
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: extraversion
            other_headings: []
            becomes: extraversion
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: agreeableness
            other_headings: []
            becomes: agreeableness
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: neuroticism
            other_headings: []
            becomes: neuroticism
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          trait_names: []
          scale: 1-5
          scale_from: given
          likert: []
          instrument: null
          rows: 9
          videos: 3
          raters: 3
          notes: []
          problems: []
          proposal: null
    EmbeddingShift:
      properties:
        distance:
          type: number
          title: Distance
          description: Mahalanobis distance between the means, less what chance would give.
        p_value:
          type: number
          title: P Value
        drifted:
          type: boolean
          title: Drifted
      type: object
      required:
      - distance
      - p_value
      - drifted
      title: EmbeddingShift
    ErasurePreview:
      properties:
        predictions:
          type: integer
          title: Predictions
          description: With the copies of their files that name nobody.
        domains:
          items:
            $ref: '#/components/schemas/AffectedDomain'
          type: array
          title: Domains
        files:
          items:
            type: string
          type: array
          title: Files
          description: The SHA-256 of each file, to find your own copies by.
      type: object
      required:
      - predictions
      - domains
      - files
      title: ErasurePreview
      description: What erasing a person would take, besides their profile.
    Erasures:
      properties:
        subjects:
          additionalProperties:
            type: string
            format: date-time
          type: object
          title: Subjects
        predictions:
          additionalProperties:
            type: string
            format: date-time
          type: object
          title: Predictions
          description: Copies of an erased person's files.
      type: object
      required:
      - subjects
      - predictions
      title: Erasures
      description: When each was last erased. The others are left out.
    ErasuresLookup:
      properties:
        subjects:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          type: array
          maxItems: 1000
          title: Subjects
          default: []
        predictions:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          type: array
          maxItems: 1000
          title: Predictions
          description: Ids of predictions that named no subject.
          default: []
      additionalProperties: false
      type: object
      title: ErasuresLookup
    FaceSighting:
      properties:
        time:
          type: number
          title: Time
        box:
          items:
            type: number
          type: array
          maxItems: 4
          minItems: 4
          title: Box
          description: Left, top, right and bottom, as shares of the upright frame.
      type: object
      required:
      - time
      - box
      title: FaceSighting
    Fault:
      properties:
        message:
          type: string
          title: Message
        row:
          anyOf:
          - type: integer
          - type: 'null'
          title: Row
          description: The table's row, as a spreadsheet numbers it.
        column:
          anyOf:
          - type: string
          - type: 'null'
          title: Column
          description: The table's column.
        field:
          anyOf:
          - type: string
          - type: 'null'
          title: Field
          description: The parameter or form field.
        code:
          anyOf:
          - type: string
            enum:
            - which_trait
            - which_direction
            - which_column
            - which_video
            - which_person
            - which_rows
            - which_scale
            - outside_scale
            - invalid_value
            - unknown_video
            - no_row
            - duplicate
            - unreadable
          - type: 'null'
          title: Code
          description: The kind of fault in labels.
        question:
          anyOf:
          - type: string
          - type: 'null'
          title: Question
          description: The message without its `answers`.
        answers:
          items:
            $ref: '#/components/schemas/Answer'
          type: array
          title: Answers
          description: 'If it is a question: what to send for each, the likeliest first.'
          default: []
      type: object
      required:
      - message
      title: Fault
      description: One thing that is wrong with a request or a label table.
    FoundSubject:
      properties:
        id:
          type: string
          title: Id
        has_profile:
          type: boolean
          title: Has Profile
        predictions:
          type: integer
          title: Predictions
        domain_clips:
          type: integer
          title: Domain Clips
      type: object
      required:
      - id
      - has_profile
      - predictions
      - domain_clips
      title: FoundSubject
    FoundSubjectPage:
      properties:
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Cursor
          description: Pass as `cursor` for more. Null on the last page.
        items:
          items:
            $ref: '#/components/schemas/FoundSubject'
          type: array
          title: Items
          description: In the order of their ids.
      type: object
      required:
      - next_cursor
      - items
      title: FoundSubjectPage
    Holdout:
      properties:
        clips:
          type: integer
          title: Clips
        errors:
          additionalProperties:
            $ref: '#/components/schemas/TraitError'
          type: object
          title: Errors
        ranking:
          anyOf:
          - $ref: '#/components/schemas/Ranking'
          - type: 'null'
        comparisons:
          additionalProperties:
            $ref: '#/components/schemas/ChoiceAgreement'
          type: object
          title: Comparisons
          description: By trait, over the comparisons that include a `test` clip.
          default: {}
        coverage:
          type: number
          title: Coverage
          description: The share of their labels inside the 90% interval.
        summary:
          type: string
          title: Summary
      type: object
      required:
      - clips
      - errors
      - ranking
      - coverage
      - summary
      title: Holdout
      description: Measured on the labelled clips marked `test`, which had no part in the fit.
    Include:
      type: string
      enum:
      - alignment
      - contributions
      - embedding
      - measures
      - segments
      title: Include
    Job:
      properties:
        id:
          type: string
          title: Id
        kind:
          $ref: '#/components/schemas/Kind'
        status:
          $ref: '#/components/schemas/Status'
        reason:
          $ref: '#/components/schemas/Reason'
        progress:
          type: number
          title: Progress
          description: From 0 to 1.
        stage:
          type: string
          enum:
          - waiting
          - encoding
          - fitting
          - finished
          title: Stage
        clips_done:
          type: integer
          title: Clips Done
        clips_total:
          type: integer
          title: Clips Total
        domain:
          anyOf:
          - type: string
          - type: 'null'
          title: Domain
        version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Version
          description: The domain's version that was fitted or used.
        waiting_reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Waiting Reason
          description: Why a source can't be read, while the job waits to try again.
        error:
          anyOf:
          - $ref: '#/components/schemas/ProblemDetails'
          - type: 'null'
        created_at:
          type: string
          format: date-time
          title: Created At
        finished_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Finished At
      type: object
      required:
      - id
      - kind
      - status
      - reason
      - progress
      - stage
      - clips_done
      - clips_total
      - domain
      - version
      - error
      - created_at
      - finished_at
      title: Job
      description: Background work. A prediction's job has the prediction's id.
      examples:
      - id: 06653a1c2f4e80d1b7a94c3e5f60728a
        kind: domain
        status: running
        reason: requested
        progress: 0.39
        stage: encoding
        clips_done: 12
        clips_total: 30
        domain: cooking
        version: null
        waiting_reason: null
        error: null
        created_at: '2027-01-04T09:30:00Z'
        finished_at: null
    KeyRights:
      properties:
        fingerprint:
          anyOf:
          - type: string
          - type: 'null'
          title: Fingerprint
          description: As logs name the key. Null if there are no keys.
        scopes:
          items:
            $ref: '#/components/schemas/Scope'
          type: array
          title: Scopes
      type: object
      required:
      - fingerprint
      - scopes
      title: KeyRights
      examples:
      - fingerprint: 5b1e09c47a2d
        scopes:
        - predict
        - read
    Kind:
      type: string
      enum:
      - prediction
      - domain
      title: Kind
      description: What a job does.
    LabelPreview:
      properties:
        table:
          anyOf:
          - $ref: '#/components/schemas/TableLayout'
          - type: 'null'
          description: How the table was read, if one was sent.
        problems:
          items:
            $ref: '#/components/schemas/Fault'
          type: array
          title: Problems
          description: The `errors` that an edit would get.
          default: []
        videos:
          items:
            $ref: '#/components/schemas/DomainVideo'
          type: array
          title: Videos
          description: As an edit would store them.
          default: []
        agreement:
          anyOf:
          - $ref: '#/components/schemas/Agreement'
          - type: 'null'
        targets:
          items:
            type: string
          type: array
          title: Targets
          description: The values that `columns` may give a heading.
      type: object
      required:
      - table
      - targets
      title: LabelPreview
      description: Labels that would be refused have `problems`, and no `videos`.
      examples:
      - table:
          header_rows:
          - 1
          columns:
          - heading: video
            other_headings: []
            becomes: video
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: rater
            other_headings: []
            becomes: rater
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: openness
            other_headings: []
            becomes: openness
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: conscientiousness
            other_headings: []
            becomes: conscientiousness
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: extraversion
            other_headings: []
            becomes: extraversion
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: agreeableness
            other_headings: []
            becomes: agreeableness
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          - heading: neuroticism
            other_headings: []
            becomes: neuroticism
            reversed: false
            scale: null
            rater: null
            video: null
            note: null
            examples: []
          trait_names: []
          scale: 1-5
          scale_from: given
          likert: []
          instrument: null
          rows: 9
          videos: 3
          raters: 3
          notes: []
          problems: []
          proposal: null
        problems: []
        videos:
        - filename: anna.mp4
          subject: anna
          labels:
            openness: 0.75
            conscientiousness: 0.5
            extraversion: 0.83
            agreeableness: 0.67
            neuroticism: 0.25
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        - filename: ben.mp4
          subject: ben
          labels:
            openness: 0.67
            conscientiousness: 0.58
            extraversion: 0.5
            agreeableness: 0.58
            neuroticism: 0.42
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        - filename: chen.mp4
          subject: chen
          labels:
            openness: 0.83
            conscientiousness: 0.67
            extraversion: 0.75
            agreeableness: 0.75
            neuroticism: 0.33
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
        agreement: null
        targets:
        - openness
        - conscientiousness
        - extraversion
        - agreeableness
        - neuroticism
    LabelProblem:
      properties:
        row:
          anyOf:
          - type: integer
          - type: 'null'
          title: Row
        column:
          anyOf:
          - type: string
          - type: 'null'
          title: Column
        message:
          type: string
          title: Message
        code:
          type: string
          enum:
          - which_trait
          - which_direction
          - which_column
          - which_video
          - which_person
          - which_rows
          - which_scale
          - outside_scale
          - invalid_value
          - unknown_video
          - no_row
          - duplicate
          - unreadable
          title: Code
          default: unreadable
        question:
          anyOf:
          - type: string
          - type: 'null'
          title: Question
        answers:
          items:
            $ref: '#/components/schemas/Answer'
          type: array
          title: Answers
          default: []
      type: object
      required:
      - row
      - column
      - message
      title: LabelProblem
      description: One reason for refusing a table. A question has `answers`, with the likeliest first.
    Liveness:
      properties:
        status:
          type: string
          const: alive
          title: Status
          default: alive
      type: object
      title: Liveness
    Lookup:
      properties:
        domain:
          anyOf:
          - type: string
            maxLength: 64
            pattern: ^[A-Za-z0-9][A-Za-z0-9._-]*$
          - type: 'null'
          title: Domain
          description: Leave out for the base model.
        version:
          anyOf:
          - type: integer
            maximum: 1000000000.0
            minimum: 1.0
          - type: 'null'
          title: Version
          description: The domain's. By default its active one.
        model:
          anyOf:
          - type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          - type: 'null'
          title: Model
          description: A base model's id. By default the active one.
        include:
          items:
            type: string
            const: embedding
          type: array
          title: Include
          description: Further parts of each profile.
          default: []
        ids:
          items:
            type: string
            maxLength: 200
            minLength: 1
            pattern: ^[^\x00-\x1f\x7f]+$
          type: array
          maxItems: 1000
          title: Ids
      additionalProperties: false
      type: object
      required:
      - ids
      title: Lookup
    LookupResult:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Subject'
          type: array
          title: Items
          description: In the order asked.
        missing:
          items:
            type: string
          type: array
          title: Missing
          description: The ids with no profile.
        unavailable:
          type: integer
          title: Unavailable
          description: How many of the missing have counted clips, but none that counts on this model.
      type: object
      required:
      - items
      - missing
      - unavailable
      title: LookupResult
      examples:
      - items:
        - id: user-17
          uid: u9f2c41d07be84a36c5d1e0f8a7b36254
          model:
            id: default-3f9a1c07b2e4
            domain: cooking
            version: 2
          current: true
          clips: 11
          other_model_clips: 0
          estimated_clips: 0
          traits:
            openness:
              score: 0.63
              low: 0.46
              high: 0.8
              percentile: 73
              percentile_low: 9
              percentile_high: 99
              score_percentile: 82
            conscientiousness:
              score: 0.58
              low: 0.41
              high: 0.75
              percentile: 69
              percentile_low: 8
              percentile_high: 98
              score_percentile: 77
            extraversion:
              score: 0.55
              low: 0.38
              high: 0.72
              percentile: 76
              percentile_low: 9
              percentile_high: 99
              score_percentile: 86
            agreeableness:
              score: 0.6
              low: 0.43
              high: 0.77
              percentile: 72
              percentile_low: 9
              percentile_high: 99
              score_percentile: 81
            neuroticism:
              score: 0.41
              low: 0.24
              high: 0.58
              percentile: 25
              percentile_low: 3
              percentile_high: 93
              score_percentile: 15
          vector:
          - 0.31
          - 0.08
          - 0.62
          - 0.19
          - -0.44
          embedding: null
          updated_at: '2027-01-04T09:30:01.250000Z'
          release: 0.3.0
          runtime: onnx
          others: []
        missing:
        - user-18
        unavailable: 0
    Measures:
      properties:
        start:
          type: number
          title: Start
          description: Seconds on the picture's timeline.
        end:
          type: number
          title: End
        speech_seconds:
          anyOf:
          - type: number
          - type: 'null'
          title: Speech Seconds
          description: How long they speak, with pauses of up to 2 seconds.
        words_per_minute:
          anyOf:
          - type: number
          - type: 'null'
          title: Words Per Minute
          description: Recognised words in each minute of that time.
        loudness_peaks_per_second:
          anyOf:
          - type: number
          - type: 'null'
          title: Loudness Peaks Per Second
          description: About the syllables in each second.
        pauses_per_minute:
          anyOf:
          - type: number
          - type: 'null'
          title: Pauses Per Minute
          description: Stretches of over 0.3 seconds with no voicing.
        pitch_hz:
          anyOf:
          - type: number
          - type: 'null'
          title: Pitch Hz
          description: The median fundamental frequency.
        pitch_range_semitones:
          anyOf:
          - type: number
          - type: 'null'
          title: Pitch Range Semitones
          description: From its 20th to its 80th percentile.
        loudness_variation:
          anyOf:
          - type: number
          - type: 'null'
          title: Loudness Variation
          description: The standard deviation of loudness over its mean.
        voiced_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Voiced Share
          description: The share of the speech that has a pitch.
        face_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Face Share
          description: The share of the window in which the face is measured.
        face_size:
          anyOf:
          - type: number
          - type: 'null'
          title: Face Size
          description: The face's median height, in frame heights.
        facing_share:
          anyOf:
          - type: number
          - type: 'null'
          title: Facing Share
          description: The share of that time in which it faces the camera.
        head_speed:
          anyOf:
          - type: number
          - type: 'null'
          title: Head Speed
          description: The head's mean speed, in face heights a second.
        head_roll_spread:
          anyOf:
          - type: number
          - type: 'null'
          title: Head Roll Spread
          description: The standard deviation of its tilt, in degrees.
      type: object
      required:
      - start
      - end
      title: Measures
      description: 'One window of the clip, measured on the scored person''s own speech and face. A measure
        is

        null if the window holds nothing to take it from. The scores don''t depend on them.'
    Modalities:
      properties:
        face:
          $ref: '#/components/schemas/Modality'
        scene:
          $ref: '#/components/schemas/Modality'
        voice:
          $ref: '#/components/schemas/Modality'
        words:
          $ref: '#/components/schemas/Modality'
      type: object
      required:
      - face
      - scene
      - voice
      - words
      title: Modalities
    Modality:
      properties:
        used:
          type: boolean
          title: Used
      type: object
      required:
      - used
      title: Modality
    Model:
      properties:
        id:
          type: string
          title: Id
        state:
          $ref: '#/components/schemas/ModelState'
        serving:
          type: boolean
          title: Serving
          description: Whether it takes new jobs.
        workers:
          type: integer
          title: Workers
          description: How many live workers have it.
        label_set:
          type: string
          title: Label Set
          description: Clips pool in a profile across models that share this.
        terms:
          type: string
          title: Terms
          description: What the model, and each domain adapted from it, is fit for.
        domains_pending:
          items:
            type: string
          type: array
          title: Domains Pending
          description: Those that it has yet to be refitted for.
        domains_failed:
          items:
            type: string
          type: array
          title: Domains Failed
          description: Those whose refit failed or was canceled.
        coverage:
          $ref: '#/components/schemas/Coverage'
      type: object
      required:
      - id
      - state
      - serving
      - workers
      - label_set
      - terms
      - domains_pending
      - domains_failed
      - coverage
      title: Model
      description: A base model that a worker has been started with.
      examples:
      - id: default-3f9a1c07b2e4
        state: active
        serving: true
        workers: 2
        label_set: first-impressions-v2
        terms: CC BY-NC 4.0.
        domains_pending: []
        domains_failed: []
        coverage:
          profiles: 4180
          profiles_missing: 0
          clips_missing: 0
    ModelCard:
      properties:
        id:
          type: string
          title: Id
        terms:
          type: string
          title: Terms
          description: What the model, and each domain adapted from it, is fit for.
        vector:
          type: string
          enum:
          - neutral
          - unaudited
          title: Vector
          description: '`neutral` if profiles'' vectors leave out the difference between the perceived
            genders. `unaudited` if the model was trained with no such column, so they may reveal it.'
      additionalProperties: true
      type: object
      required:
      - id
      - terms
      - vector
      title: ModelCard
      description: The base model's card. Its other keys are whatever `thinslice evaluate` wrote.
    ModelList:
      properties:
        items:
          items:
            $ref: '#/components/schemas/Model'
          type: array
          title: Items
      type: object
      required:
      - items
      title: ModelList
      examples:
      - items:
        - id: default-3f9a1c07b2e4
          state: active
          serving: true
          workers: 2
          label_set: first-impressions-v2
          terms: CC BY-NC 4.0.
          domains_pending: []
          domains_failed: []
          coverage:
            profiles: 4180
            profiles_missing: 0
            clips_missing: 0
    ModelState:
      type: string
      enum:
      - staged
      - active
      - retired
      title: ModelState
      description: A `staged` model becomes `active` once every domain has been refitted on it.
    ModelUsed:
      properties:
        id:
          anyOf:
          - type: string
          - type: 'null'
          title: Id
        domain:
          anyOf:
          - type: string
          - type: 'null'
          title: Domain
        version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Version
          description: The domain's version.
        device:
          anyOf:
          - type: string
          - type: 'null'
          title: Device
        runtime:
          anyOf:
          - type: string
          - type: 'null'
          title: Runtime
      type: object
      title: ModelUsed
      description: What gave the scores. Until there are any, only what the request named is set.
    Move:
      properties:
        mean:
          type: number
          title: Mean
          description: Their mean change from the base model's.
        spread:
          type: number
          title: Spread
          description: Their standard deviation, over the base model's.
      type: object
      required:
      - mean
      - spread
      title: Move
      description: What the version does to one trait's scores, over the domain's clips.
    Notice:
      properties:
        code:
          type: string
          enum:
          - no_face
          - few_faces
          - multiple_faces
          - multiple_speakers
          - other_voice
          - speaker_unsure
          - still_picture
          - no_speech
          - little_speech
          - not_english
          - short_clip
          - damaged_video
          - trait_not_learned
          title: Code
          x-enumDescriptions:
            damaged_video: Parts of the picture could not be decoded.
            few_faces: The face was found in only a few frames.
            little_speech: Only a few seconds of speech were heard.
            multiple_faces: More than one face was seen.
            multiple_speakers: Several people speak, and the one who speaks longest was scored.
            no_face: No face was found.
            no_speech: No speech was heard.
            not_english: The speech is not English, on which alone accuracy was measured.
            other_voice: Some or all of the speech is not the face's, and was left out.
            short_clip: The clip lasts only a few seconds.
            speaker_unsure: It could not be told which face is speaking.
            still_picture: The face is a photo, a drawing or a slideshow.
            trait_not_learned: A trait of your own is so far scored no better than by a constant.
        message:
          type: string
          title: Message
      type: object
      required:
      - code
      - message
      title: Notice
    OtherTurn:
      properties:
        start:
          type: number
          title: Start
          description: Seconds on the picture's timeline.
        end:
          type: number
          title: End
        on_screen:
          type: boolean
          title: On Screen
          description: Whether its speaker is one of the other faces.
      type: object
      required:
      - start
      - end
      - on_screen
      title: OtherTurn
    OutlyingRater:
      properties:
        rater:
          type: string
          title: Rater
        ratings:
          type: integer
          title: Ratings
          description: Their ratings of a clip and trait that others rated too.
        correlation:
          type: number
          title: Correlation
          description: Of their ratings with the others'.
        correlation_among_others:
          type: number
          title: Correlation Among Others
      type: object
      required:
      - rater
      - ratings
      - correlation
      - correlation_among_others
      title: OutlyingRater
    OwnTraitResult:
      properties:
        verdict:
          type: string
          enum:
          - learned
          - no_better_than_constant
          - unlabelled
          title: Verdict
          description: A trait that is `unlabelled` has too few labels to be fitted.
        summary:
          type: string
          title: Summary
        similarity:
          items:
            $ref: '#/components/schemas/Similarity'
          type: array
          title: Similarity
          description: The traits that it could borrow from, the most similar first.
          default: []
      type: object
      required:
      - verdict
      - summary
      title: OwnTraitResult
      description: What became of a trait that the domain declared. Its figures are in `errors`.
    Period:
      properties:
        clips:
          type: integer
          title: Clips
          description: 'How many were compared: one for each person.'
        start:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Start
        end:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: End
      type: object
      required:
      - clips
      - start
      - end
      title: Period
    Prediction:
      properties:
        id:
          type: string
          title: Id
        status:
          $ref: '#/components/schemas/Status'
        subject:
          anyOf:
          - type: string
          - type: 'null'
          title: Subject
        reference:
          anyOf:
          - type: string
          - type: 'null'
          title: Reference
        filename:
          type: string
          title: Filename
        sha256:
          anyOf:
          - type: string
          - type: 'null'
          title: Sha256
          description: Of the video's file. Null until a source has been read.
        model:
          $ref: '#/components/schemas/ModelUsed'
        release:
          anyOf:
          - type: string
          - type: 'null'
          title: Release
          description: The release of thinslice that scored it, from 0.3 on.
        traits:
          anyOf:
          - $ref: '#/components/schemas/Traits'
          - type: 'null'
        modalities:
          anyOf:
          - $ref: '#/components/schemas/Modalities'
          - type: 'null'
        warnings:
          items:
            $ref: '#/components/schemas/Notice'
          type: array
          title: Warnings
          default: []
        language:
          anyOf:
          - type: string
          - type: 'null'
          title: Language
          description: The ISO 639-1 code of the speech.
        speaker:
          anyOf:
          - $ref: '#/components/schemas/Speaker'
          - type: 'null'
          description: Null if no face was followed.
        in_profile:
          anyOf:
          - type: boolean
          - type: 'null'
          title: In Profile
          description: Whether it counts toward its subject's profile. Null until it is scored.
        profile_reason:
          anyOf:
          - $ref: '#/components/schemas/ProfileReason'
          - type: 'null'
        waiting_reason:
          anyOf:
          - type: string
          - type: 'null'
          title: Waiting Reason
          description: Why a source can't be read, while the job waits to try again.
        error:
          anyOf:
          - $ref: '#/components/schemas/ProblemDetails'
          - type: 'null'
        duration:
          anyOf:
          - type: number
          - type: 'null'
          title: Duration
          description: The video's length in seconds.
        timings:
          additionalProperties:
            type: number
          type: object
          title: Timings
          description: Seconds in each stage. Stages overlap.
          default: {}
        contributions:
          anyOf:
          - $ref: '#/components/schemas/Contributions'
          - type: 'null'
          description: With `include=contributions`.
        alignment:
          anyOf:
          - $ref: '#/components/schemas/Alignment'
          - type: 'null'
          description: With `include=alignment`, until it expires.
        segments:
          anyOf:
          - items:
              $ref: '#/components/schemas/Segment'
            type: array
          - type: 'null'
          title: Segments
          description: With `include=segments`.
        embedding:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Embedding
          description: 'With `include=embedding`, if it was kept: the base model''s vector for the clip.
            It reveals how the person looks and sounds.'
        measures:
          anyOf:
          - items:
              $ref: '#/components/schemas/Measures'
            type: array
          - type: 'null'
          title: Measures
          description: With `include=measures`.
        created_at:
          type: string
          format: date-time
          title: Created At
        finished_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Finished At
      type: object
      required:
      - id
      - status
      - subject
      - filename
      - model
      - created_at
      - finished_at
      title: Prediction
      examples:
      - id: 06653a1c2f4e80d1b7a94c3e5f60728a
        status: succeeded
        subject: user-17
        reference: video-4021
        filename: clip.mp4
        sha256: null
        model:
          id: default-3f9a1c07b2e4
          domain: null
          version: null
          device: cpu
          runtime: onnx
        release: 0.3.0
        traits:
          openness:
            score: 0.63
            low: 0.46
            high: 0.8
            percentile: 73
            percentile_low: 9
            percentile_high: 99
            score_percentile: 82
          conscientiousness:
            score: 0.58
            low: 0.41
            high: 0.75
            percentile: 69
            percentile_low: 8
            percentile_high: 98
            score_percentile: 77
          extraversion:
            score: 0.55
            low: 0.38
            high: 0.72
            percentile: 76
            percentile_low: 9
            percentile_high: 99
            score_percentile: 86
          agreeableness:
            score: 0.6
            low: 0.43
            high: 0.77
            percentile: 72
            percentile_low: 9
            percentile_high: 99
            score_percentile: 81
          neuroticism:
            score: 0.41
            low: 0.24
            high: 0.58
            percentile: 25
            percentile_low: 3
            percentile_high: 93
            score_percentile: 15
        modalities:
          face:
            used: true
          scene:
            used: true
          voice:
            used: true
          words:
            used: true
        warnings: []
        language: en
        speaker:
          reason: only_face
          faces: 1
          living_faces: 1
          turns: null
          other_turns: null
          sound_delay: null
        in_profile: true
        profile_reason:
          code: shows_subject
          message: The clip shows one living person, who is taken to be the subject.
        waiting_reason: null
        error: null
        duration: 15.3
        timings:
          total: 1.2
        contributions: null
        alignment: null
        segments: null
        embedding: null
        measures: null
        created_at: '2027-01-04T09:30:00Z'
        finished_at: '2027-01-04T09:30:01.250000Z'
    PredictionEvent:
      properties:
        type:
          type: string
          enum:
          - prediction.succeeded
          - prediction.failed
          - prediction.canceled
          title: Type
        timestamp:
          type: string
          format: date-time
          title: Timestamp
        data:
          $ref: '#/components/schemas/Prediction'
      type: object
      required:
      - type
      - timestamp
      - data
      title: PredictionEvent
    PredictionPage:
      properties:
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Cursor
          description: Pass as `cursor` for more. Null on the last page.
        items:
          items:
            $ref: '#/components/schemas/Prediction'
          type: array
          title: Items
      type: object
      required:
      - next_cursor
      - items
      title: PredictionPage
      examples:
      - next_cursor: null
        items:
        - id: 06653a1c2f4e80d1b7a94c3e5f60728a
          status: succeeded
          subject: user-17
          reference: video-4021
          filename: clip.mp4
          sha256: null
          model:
            id: default-3f9a1c07b2e4
            domain: null
            version: null
            device: cpu
            runtime: onnx
          release: 0.3.0
          traits:
            openness:
              score: 0.63
              low: 0.46
              high: 0.8
              percentile: 73
              percentile_low: 9
              percentile_high: 99
              score_percentile: 82
            conscientiousness:
              score: 0.58
              low: 0.41
              high: 0.75
              percentile: 69
              percentile_low: 8
              percentile_high: 98
              score_percentile: 77
            extraversion:
              score: 0.55
              low: 0.38
              high: 0.72
              percentile: 76
              percentile_low: 9
              percentile_high: 99
              score_percentile: 86
            agreeableness:
              score: 0.6
              low: 0.43
              high: 0.77
              percentile: 72
              percentile_low: 9
              percentile_high: 99
              score_percentile: 81
            neuroticism:
              score: 0.41
              low: 0.24
              high: 0.58
              percentile: 25
              percentile_low: 3
              percentile_high: 93
              score_percentile: 15
          modalities:
            face:
              used: true
            scene:
              used: true
            voice:
              used: true
            words:
              used: true
          warnings: []
          language: en
          speaker:
            reason: only_face
            faces: 1
            living_faces: 1
            turns: null
            other_turns: null
            sound_delay: null
          in_profile: true
          profile_reason:
            code: shows_subject
            message: The clip shows one living person, who is taken to be the subject.
          waiting_reason: null
          error: null
          duration: 15.3
          timings:
            total: 1.2
          contributions: null
          alignment: null
          segments: null
          embedding: null
          measures: null
          created_at: '2027-01-04T09:30:00Z'
          finished_at: '2027-01-04T09:30:01.250000Z'
    ProblemDetails:
      properties:
        type:
          type: string
          title: Type
          default: about:blank
        title:
          type: string
          title: Title
        status:
          type: integer
          title: Status
        code:
          type: string
          enum:
          - malformed_body
          - bad_request
          - unauthorized
          - insufficient_scope
          - foreign_host
          - foreign_origin
          - source_not_allowed
          - unknown_prediction
          - unknown_job
          - unknown_domain
          - unknown_version
          - unknown_clip
          - unknown_model
          - unknown_subject
          - unknown_deletion
          - unknown_webhook
          - not_found
          - method_not_allowed
          - upload_stalled
          - domain_exists
          - domain_not_ready
          - profile_unavailable
          - version_outdated
          - job_finished
          - prediction_canceled
          - prediction_deleted
          - cursor_expired
          - subject_erased
          - domain_changed
          - file_too_large
          - too_long
          - too_many_pixels
          - too_many_clips
          - labels_too_large
          - archive_too_large
          - body_too_large
          - unsupported_media_type
          - invalid_request
          - idempotency_key_reused
          - source_missing
          - source_denied
          - empty_file
          - not_a_video
          - no_video_track
          - unsupported_format
          - truncated
          - undecodable
          - decoder_failed
          - nobody_there
          - video_missing
          - worker_lost
          - invalid_labels
          - invalid_columns
          - invalid_traits
          - invalid_archive
          - invalid_scale
          - invalid_method
          - too_few_clips
          - duplicate_video
          - unknown_source
          - unlabelled_source
          - queue_full
          - internal_error
          - not_ready
          - database_unavailable
          - storage_unavailable
          - source_unavailable
          - disk_full
          title: Code
          description: 'Stable: branch on this.'
          x-enumDescriptions:
            archive_too_large: '413: The archive holds more, or larger, files than the limits.'
            bad_request: '400: The request can''t be parsed.'
            body_too_large: '413: The JSON body, or the text of a form, is over the limit.'
            cursor_expired: '410: The change feed no longer reaches back to this cursor.'
            database_unavailable: '503: The database can''t be reached.'
            decoder_failed: '422: The decoder crashed or stalled on this file at every try.'
            disk_full: '507: The server''s disk is full.'
            domain_changed: '412: The domain has changed since its `etag` was read.'
            domain_exists: '409: A domain has this name already.'
            domain_not_ready: '409: The domain has no version to score or give profiles with.'
            duplicate_video: '422: Two videos have the same name.'
            empty_file: '422: The file has no bytes.'
            file_too_large: '413: A file has more bytes than the limit.'
            foreign_host: '403: With no API key, the service answers only as localhost.'
            foreign_origin: '403: With no API key, the service answers only its own page.'
            idempotency_key_reused: '422: The idempotency key was used for another request.'
            insufficient_scope: '403: The key lacks a scope that the request needs.'
            internal_error: '500: The server failed unexpectedly.'
            invalid_archive: '422: The archive is damaged, or is not one that an export gave.'
            invalid_columns: '422: `columns` is not a mapping of the table''s headings.'
            invalid_labels: '422: The labels can''t be used. See `errors`.'
            invalid_method: '422: The method is unknown, or needs labels that the clips lack.'
            invalid_request: '422: A parameter or field is unknown, missing or wrong. See `errors`.'
            invalid_scale: '422: `scale` names no scale, or is needed. See `errors`.'
            invalid_traits: '422: A name in `traits` can''t be used, or there are too many.'
            job_finished: '409: The job can''t be canceled, as it has ended.'
            labels_too_large: '413: The label table unpacks to more than the limit.'
            malformed_body: '400: The body is cut short, or is not a valid form.'
            method_not_allowed: '405: The path doesn''t take this method.'
            no_video_track: '422: The file holds only sound.'
            nobody_there: '422: The video holds neither a face nor speech.'
            not_a_video: '422: The file is in no known format, or is a still image.'
            not_found: '404: No route has this path.'
            not_ready: '503: No worker can score at the moment.'
            prediction_canceled: '409: The prediction was canceled while the request waited.'
            prediction_deleted: '409: The prediction was deleted while the request waited.'
            profile_unavailable: '409: The person has no profile on the model that was asked for.'
            queue_full: '429: The key''s share of the queue is full.'
            source_denied: '422: The source refuses to be read, as when its signature has expired.'
            source_missing: '422: There is no file at the source''s address.'
            source_not_allowed: '403: The source, or where it leads, is outside the allowed folders.'
            source_unavailable: '503: The source stayed out of reach for as long as a job waits.'
            storage_unavailable: '503: The video storage can''t be used.'
            subject_erased: '410: The person was erased, and the request would bring them back.'
            too_few_clips: '422: A domain needs more usable clips.'
            too_long: '413: The video is longer than the limit.'
            too_many_clips: '413: The domain would hold more clips than the limit.'
            too_many_pixels: '413: The video''s frames are larger than the limit.'
            truncated: '422: The file ends before its declared size or length.'
            unauthorized: '401: None of the service''s API keys was presented.'
            undecodable: '422: The codec is unknown, or the file is encrypted or damaged throughout.'
            unknown_clip: '404: The version has no clip with this file name.'
            unknown_deletion: '404: No deletion of the last week has this id.'
            unknown_domain: '404: No domain has this name.'
            unknown_job: '404: No job has this id.'
            unknown_model: '404: No worker has been started with this model.'
            unknown_prediction: '404: No prediction has this id.'
            unknown_source: '422: `sources` names a domain that doesn''t exist.'
            unknown_subject: '404: The subject has no profile, or nothing to erase.'
            unknown_version: '404: The domain has no such version.'
            unknown_webhook: '404: No webhook endpoint has this id.'
            unlabelled_source: '422: `sources` names a domain that has no labels.'
            unsupported_format: '422: The file is a playlist, or in a format that isn''t read.'
            unsupported_media_type: '415: The body has a type that the request doesn''t take.'
            upload_stalled: '408: The upload stalled, or came too slowly.'
            version_outdated: '409: The version was fitted on another base model.'
            video_missing: '422: The video was removed from the service''s storage.'
            worker_lost: '422: A worker stopped or overran its deadline on this job at every try.'
        detail:
          type: string
          title: Detail
          description: What went wrong, and what to do about it.
        errors:
          items:
            $ref: '#/components/schemas/Fault'
          type: array
          title: Errors
          default: []
      type: object
      required:
      - title
      - status
      - code
      - detail
      title: ProblemDetails
      description: RFC 9457 problem details.
    ProfileChoice:
      type: string
      enum:
      - auto
      - always
      - never
      title: ProfileChoice
      description: 'Whether a clip counts toward its subject''s profile. `auto`: if it shows one person.'
    ProfileModel:
      properties:
        id:
          type: string
          title: Id
        domain:
          anyOf:
          - type: string
          - type: 'null'
          title: Domain
        version:
          anyOf:
          - type: integer
          - type: 'null'
          title: Version
      type: object
      required:
      - id
      - domain
      - version
      title: ProfileModel
      description: The base model and the domain's version that the scores are given on.
    ProfileReason:
      properties:
        code:
          type: string
          enum:
          - shows_subject
          - always
          - never
          - no_subject
          - no_face
          - still_picture
          - multiple_speakers
          - speaker_unsure
          - multiple_faces
          - other_voice
          title: Code
          x-enumDescriptions:
            always: The request asked for the clip to count.
            multiple_faces: More than one person appears, and any of them might be the subject.
            multiple_speakers: Several people speak, and the one who was scored may not be the subject.
            never: The request asked for the clip to stay out.
            no_face: No face was seen, so the voice may be anyone's.
            no_subject: The request named no subject.
            other_voice: The speech is someone else's, or under 3 seconds of it is the subject's own.
            shows_subject: The clip shows one living person, who is taken to be the subject.
            speaker_unsure: It could not be told which of the faces is speaking.
            still_picture: The face is a still picture, which may not show the person who speaks.
        message:
          type: string
          title: Message
      type: object
      required:
      - code
      - message
      title: ProfileReason
      description: Why a clip counts toward its subject's profile, or stays out.
    Ranking:
      properties:
        before:
          type: number
          title: Before
          description: The base model's Spearman correlation with the labels.
        after:
          type: number
          title: After
          description: This version's.
        verdict:
          type: string
          enum:
          - better
          - worse
          - no_clear_change
          title: Verdict
        summary:
          type: string
          title: Summary
      type: object
      required:
      - before
      - after
      - verdict
      - summary
      title: Ranking
      description: Whether the scores put people in the raters' order, as a mean over the Big Five.
    Readiness:
      properties:
        status:
          type: string
          const: ready
          title: Status
          default: ready
        model:
          type: string
          title: Model
        device:
          type: string
          title: Device
        runtime:
          type: string
          title: Runtime
        workers:
          type: integer
          title: Workers
        key_required:
          type: boolean
          title: Key Required
      type: object
      required:
      - model
      - device
      - runtime
      - workers
      - key_required
      title: Readiness
      description: The model, device and runtime are this process's worker's, or else the newest worker's.
      examples:
      - status: ready
        model: default-3f9a1c07b2e4
        device: cpu
        runtime: onnx
        workers: 1
        key_required: true
    Reason:
      type: string
      enum:
      - requested
      - model_changed
      - subject_erased
      - source_deleted
      title: Reason
      description: 'Why a job was started: on request, or as an automatic refit.'
    Report:
      properties:
        format:
          type: integer
          title: Format
          default: 1
        model_id:
          type: string
          title: Model Id
        terms:
          type: string
          title: Terms
          description: The base model's terms, which the version inherits.
        method:
          type: string
          title: Method
          description: '`base` where the clips gave no reason to adapt.'
        adapted:
          type: boolean
          title: Adapted
        summary:
          type: string
          title: Summary
        effect:
          anyOf:
          - type: string
          - type: 'null'
          title: Effect
          description: Which way the scores moved, in words.
        next_step:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Step
        notes:
          items:
            type: string
          type: array
          title: Notes
        turned_round:
          items:
            type: string
          type: array
          title: Turned Round
          description: Traits whose labels fall as the base model's scores rise.
          default: []
        clips:
          $ref: '#/components/schemas/ReportClips'
        errors:
          anyOf:
          - additionalProperties:
              $ref: '#/components/schemas/TraitError'
            type: object
          - type: 'null'
          title: Errors
          description: By trait. Null with no labels.
        ranking:
          anyOf:
          - $ref: '#/components/schemas/Ranking'
          - type: 'null'
        own_traits:
          additionalProperties:
            $ref: '#/components/schemas/OwnTraitResult'
          type: object
          title: Own Traits
          description: By declared trait.
          default: {}
        comparisons:
          additionalProperties:
            $ref: '#/components/schemas/Comparisons'
          type: object
          title: Comparisons
          description: By compared trait.
          default: {}
        agreement:
          anyOf:
          - $ref: '#/components/schemas/Agreement'
          - type: 'null'
          description: Null with one rater a clip.
        holdout:
          anyOf:
          - $ref: '#/components/schemas/Holdout'
          - type: 'null'
        clip_errors:
          items:
            $ref: '#/components/schemas/ClipError'
          type: array
          title: Clip Errors
          description: Suspect clips first, and then by `worst_error`.
          default: []
        moves:
          anyOf:
          - additionalProperties:
              $ref: '#/components/schemas/Move'
            type: object
          - type: 'null'
          title: Moves
          description: If the Big Five changed.
        similarity:
          items:
            $ref: '#/components/schemas/Similarity'
          type: array
          title: Similarity
          description: The most similar source first.
        similarity_summary:
          anyOf:
          - type: string
          - type: 'null'
          title: Similarity Summary
        shift:
          anyOf:
          - $ref: '#/components/schemas/ShiftTests'
          - type: 'null'
        strength:
          additionalProperties:
            type: number
          type: object
          title: Strength
        intervals:
          additionalProperties:
            type: number
          type: object
          title: Intervals
          description: Each trait's 90% half-width.
      type: object
      required:
      - model_id
      - terms
      - method
      - adapted
      - summary
      - notes
      - clips
      - errors
      - similarity
      - shift
      - strength
      - intervals
      title: Report
      description: What a version was fitted on, and how well it does. Older versions lack some fields.
    ReportClips:
      properties:
        used:
          items:
            type: string
          type: array
          title: Used
          description: The clips that shaped the version, labelled or not.
        labelled:
          type: integer
          title: Labelled
        people:
          type: integer
          title: People
        set_aside:
          items:
            $ref: '#/components/schemas/SetAside'
          type: array
          title: Set Aside
        held_out:
          items:
            type: string
          type: array
          title: Held Out
          description: The clips marked `test`.
          default: []
      type: object
      required:
      - used
      - labelled
      - people
      - set_aside
      title: ReportClips
    Scope:
      type: string
      enum:
      - predict
      - read
      - adapt
      - erase
      title: Scope
    ScoreShift:
      properties:
        recent:
          type: number
          title: Recent
          description: The mean of the base model's scores.
        reference:
          type: number
          title: Reference
        recent_deviation:
          type: number
          title: Recent Deviation
          description: Their standard deviation.
        reference_deviation:
          type: number
          title: Reference Deviation
        shift:
          type: number
          title: Shift
          description: The change of the mean, in standard deviations.
        p_value:
          type: number
          title: P Value
        drifted:
          type: boolean
          title: Drifted
      type: object
      required:
      - recent
      - reference
      - recent_deviation
      - reference_deviation
      - shift
      - p_value
      - drifted
      title: ScoreShift
    ScoredVideo:
      properties:
        filename:
          type: string
          title: Filename
        subject:
          anyOf:
          - type: string
          - type: 'null'
          title: Subject
        labels:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
          description: The raters' means, from 0 to 1.
        raters:
          type: integer
          title: Raters
          description: How many gave it a label.
        comparisons:
          type: integer
          title: Comparisons
          description: How many it is in.
        split:
          anyOf:
          - type: string
            const: test
          - type: 'null'
          title: Split
          description: '`test` if it is held out of the fit.'
        set_aside:
          anyOf:
          - type: string
          - type: 'null'
          title: Set Aside
          description: Why it couldn't be used, if it couldn't.
        base_scores:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
          description: The base model's.
        scores:
          anyOf:
          - $ref: '#/components/schemas/TraitValues'
          - type: 'null'
          description: This version's, which has seen the labels.
        error:
          anyOf:
          - type: number
          - type: 'null'
          title: Error
          description: Its mean error under a fit that left it out.
      type: object
      required:
      - filename
      - subject
      - labels
      - raters
      - comparisons
      - split
      - set_aside
      - base_scores
      - scores
      - error
      title: ScoredVideo
    Segment:
      properties:
        start:
          type: number
          title: Start
          description: Seconds on the picture's timeline.
        end:
          type: number
          title: End
        traits:
          $ref: '#/components/schemas/Traits'
        modalities:
          $ref: '#/components/schemas/Modalities'
      type: object
      required:
      - start
      - end
      - traits
      - modalities
      title: Segment
      description: One window of the clip, scored alone.
    ServiceLimits:
      properties:
        max_upload_bytes:
          type: integer
          title: Max Upload Bytes
        max_seconds:
          type: number
          title: Max Seconds
        max_pixels:
          type: integer
          title: Max Pixels
        max_table_bytes:
          type: integer
          title: Max Table Bytes
        min_domain_clips:
          type: integer
          title: Min Domain Clips
        max_domain_clips:
          type: integer
          title: Max Domain Clips
        max_queue:
          type: integer
          title: Max Queue
        max_batch_queue:
          type: integer
          title: Max Batch Queue
        alignment_seconds:
          type: number
          title: Alignment Seconds
        prediction_seconds:
          anyOf:
          - type: number
          - type: 'null'
          title: Prediction Seconds
        change_seconds:
          type: number
          title: Change Seconds
      type: object
      required:
      - max_upload_bytes
      - max_seconds
      - max_pixels
      - max_table_bytes
      - min_domain_clips
      - max_domain_clips
      - max_queue
      - max_batch_queue
      - alignment_seconds
      - prediction_seconds
      - change_seconds
      title: ServiceLimits
    SetAside:
      properties:
        name:
          type: string
          title: Name
        reason:
          type: string
          title: Reason
      type: object
      required:
      - name
      - reason
      title: SetAside
    ShareShift:
      properties:
        name:
          type: string
          title: Name
        recent:
          type: number
          title: Recent
          description: The share of clips that have it.
        reference:
          type: number
          title: Reference
        p_value:
          type: number
          title: P Value
        drifted:
          type: boolean
          title: Drifted
      type: object
      required:
      - name
      - recent
      - reference
      - p_value
      - drifted
      title: ShareShift
    ShiftTests:
      properties:
        detected:
          type: boolean
          title: Detected
        people:
          type: integer
          title: People
        dimensions:
          type: integer
          title: Dimensions
        t_test:
          type: integer
          title: T Test
          description: How many dimensions differ by the t test.
        ks_test:
          type: integer
          title: Ks Test
          description: How many differ by the Kolmogorov-Smirnov test.
        shifted:
          items:
            type: integer
          type: array
          title: Shifted
        p_value:
          type: number
          title: P Value
      type: object
      required:
      - detected
      - people
      - dimensions
      - t_test
      - ks_test
      - shifted
      - p_value
      title: ShiftTests
      description: Two-sample tests of the clips against the training clips, for each embedding dimension.
    Similarity:
      properties:
        source:
          type: string
          title: Source
        kind:
          type: string
          enum:
          - topic
          - domain
          - trait
          title: Kind
        trait:
          anyOf:
          - type: string
          - type: 'null'
          title: Trait
          description: Which of its traits, for an own trait.
        cosine:
          type: number
          title: Cosine
          description: 'From -1 to 1: how far it pulls the way the labels do.'
        weight:
          type: number
          title: Weight
          description: Its share of what was taken from sources, or 0.
      type: object
      required:
      - source
      - kind
      - cosine
      - weight
      title: Similarity
    Speaker:
      properties:
        reason:
          type: string
          enum:
          - only_face
          - living_face
          - lips_match
          - speaks_longest
          - largest_face
          title: Reason
          x-enumDescriptions:
            largest_face: It could not be told who speaks, so the largest face was followed.
            lips_match: This face's mouth moves with the sound.
            living_face: The other faces are still pictures.
            only_face: No other face was seen.
            speaks_longest: Several people speak, and this one for longest.
        faces:
          type: integer
          title: Faces
          description: How many people were seen, alive or in pictures.
        living_faces:
          type: integer
          title: Living Faces
        turns:
          anyOf:
          - items:
              $ref: '#/components/schemas/Turn'
            type: array
          - type: 'null'
          title: Turns
          description: When this person speaks. Null in results from before release 0.3.
        other_turns:
          anyOf:
          - items:
              $ref: '#/components/schemas/OtherTurn'
            type: array
          - type: 'null'
          title: Other Turns
          description: When others speak. That speech was left out.
        sound_delay:
          anyOf:
          - type: number
          - type: 'null'
          title: Sound Delay
          description: Seconds by which the sound is later than the lips; negative if it is earlier. All
            times have been corrected for it. It is 0 unless the sound is plainly out of step.
      type: object
      required:
      - reason
      - faces
      - living_faces
      title: Speaker
      description: Whose face was followed and why, and who speaks when. `alignment` has their boxes.
    Status:
      type: string
      enum:
      - queued
      - running
      - succeeded
      - failed
      - canceled
      title: Status
    Subject:
      properties:
        id:
          type: string
          title: Id
        uid:
          type: string
          title: Uid
          description: A random id, by which the change feed names an erased person.
        model:
          $ref: '#/components/schemas/ProfileModel'
        current:
          type: boolean
          title: Current
          description: Whether that is the active base model and version. It is, unless the request named
            another or one was activated during an export.
        clips:
          type: integer
          title: Clips
          description: How many different files it pools.
        other_model_clips:
          type: integer
          title: Other Model Clips
          description: How many of those another base model scored, which has the same `label_set`.
        estimated_clips:
          type: integer
          title: Estimated Clips
          description: How many have only an estimate of this version's scores, and wider intervals.
        traits:
          $ref: '#/components/schemas/Traits'
        vector:
          items:
            type: number
          type: array
          maxItems: 5
          minItems: 5
          title: Vector
          description: The scores, centred and whitened for distances and cosines, and shrunk toward zero
            where clips are few or thin. Compare only vectors with the same `model`.
        embedding:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Embedding
          description: 'With `include=embedding`: the mean over the clips that kept this base model''s.
            Unlike `vector`, it reveals how the person looks and sounds.'
        updated_at:
          type: string
          format: date-time
          title: Updated At
          description: When its clips, version or base model last changed.
        release:
          type: string
          title: Release
          description: The release of thinslice that made the profile.
        runtime:
          anyOf:
          - type: string
          - type: 'null'
          title: Runtime
          description: What ran the encoders for its clips, with spaces between several. Null if they
            were all scored before release 0.3.
        others:
          items: {}
          type: array
          title: Others
          description: Always empty. Name a `model` to get its profile.
      type: object
      required:
      - id
      - uid
      - model
      - current
      - clips
      - other_model_clips
      - estimated_clips
      - traits
      - vector
      - updated_at
      - release
      - runtime
      title: Subject
      description: A person's profile over all their counted clips, whichever domain those were posted
        to.
      examples:
      - id: user-17
        uid: u9f2c41d07be84a36c5d1e0f8a7b36254
        model:
          id: default-3f9a1c07b2e4
          domain: cooking
          version: 2
        current: true
        clips: 11
        other_model_clips: 0
        estimated_clips: 0
        traits:
          openness:
            score: 0.63
            low: 0.46
            high: 0.8
            percentile: 73
            percentile_low: 9
            percentile_high: 99
            score_percentile: 82
          conscientiousness:
            score: 0.58
            low: 0.41
            high: 0.75
            percentile: 69
            percentile_low: 8
            percentile_high: 98
            score_percentile: 77
          extraversion:
            score: 0.55
            low: 0.38
            high: 0.72
            percentile: 76
            percentile_low: 9
            percentile_high: 99
            score_percentile: 86
          agreeableness:
            score: 0.6
            low: 0.43
            high: 0.77
            percentile: 72
            percentile_low: 9
            percentile_high: 99
            score_percentile: 81
          neuroticism:
            score: 0.41
            low: 0.24
            high: 0.58
            percentile: 25
            percentile_low: 3
            percentile_high: 93
            score_percentile: 15
        vector:
        - 0.31
        - 0.08
        - 0.62
        - 0.19
        - -0.44
        embedding: null
        updated_at: '2027-01-04T09:30:01.250000Z'
        release: 0.3.0
        runtime: onnx
        others: []
    SubjectPage:
      properties:
        next_cursor:
          anyOf:
          - type: string
          - type: 'null'
          title: Next Cursor
          description: Pass as `cursor` for more. Null on the last page.
        items:
          items:
            $ref: '#/components/schemas/Subject'
          type: array
          title: Items
        unavailable:
          type: integer
          title: Unavailable
          description: How many subjects this page passes over, who have counted clips, but none that
            counts on this model.
      type: object
      required:
      - next_cursor
      - items
      - unavailable
      title: SubjectPage
      examples:
      - next_cursor: dXNlci0xNw==
        items:
        - id: user-17
          uid: u9f2c41d07be84a36c5d1e0f8a7b36254
          model:
            id: default-3f9a1c07b2e4
            domain: cooking
            version: 2
          current: true
          clips: 11
          other_model_clips: 0
          estimated_clips: 0
          traits:
            openness:
              score: 0.63
              low: 0.46
              high: 0.8
              percentile: 73
              percentile_low: 9
              percentile_high: 99
              score_percentile: 82
            conscientiousness:
              score: 0.58
              low: 0.41
              high: 0.75
              percentile: 69
              percentile_low: 8
              percentile_high: 98
              score_percentile: 77
            extraversion:
              score: 0.55
              low: 0.38
              high: 0.72
              percentile: 76
              percentile_low: 9
              percentile_high: 99
              score_percentile: 86
            agreeableness:
              score: 0.6
              low: 0.43
              high: 0.77
              percentile: 72
              percentile_low: 9
              percentile_high: 99
              score_percentile: 81
            neuroticism:
              score: 0.41
              low: 0.24
              high: 0.58
              percentile: 25
              percentile_low: 3
              percentile_high: 93
              score_percentile: 15
          vector:
          - 0.31
          - 0.08
          - 0.62
          - 0.19
          - -0.44
          embedding: null
          updated_at: '2027-01-04T09:30:01.250000Z'
          release: 0.3.0
          runtime: onnx
          others: []
        unavailable: 0
    SuggestedClip:
      properties:
        filename:
          type: string
          title: Filename
        gain:
          type: number
          title: Gain
          description: The share of the remaining uncertainty that its labels should remove, once those
            before it are labelled.
      type: object
      required:
      - filename
      - gain
      title: SuggestedClip
    SuggestedPair:
      properties:
        left:
          type: string
          title: Left
        right:
          type: string
          title: Right
        trait:
          type: string
          title: Trait
      type: object
      required:
      - left
      - right
      - trait
      title: SuggestedPair
    Suggestions:
      properties:
        version:
          type: integer
          title: Version
        items:
          items:
            $ref: '#/components/schemas/SuggestedClip'
          type: array
          title: Items
          description: In the order in which to label them.
        pairs:
          items:
            $ref: '#/components/schemas/SuggestedPair'
          type: array
          title: Pairs
          description: The pairs to compare next, in order.
      type: object
      required:
      - version
      - items
      - pairs
      title: Suggestions
      examples:
      - version: 1
        items:
        - filename: dara.mp4
          gain: 0.14
        pairs:
        - left: anna.mp4
          right: dara.mp4
          trait: openness
    TableLayout:
      properties:
        header_rows:
          items:
            type: integer
          type: array
          title: Header Rows
          description: As a spreadsheet numbers them; none in JSON.
          default: []
        columns:
          items:
            $ref: '#/components/schemas/ColumnUse'
          type: array
          title: Columns
          default: []
        trait_names:
          items:
            $ref: '#/components/schemas/ColumnUse'
          type: array
          title: Trait Names
          description: The names in a long table's trait column.
          default: []
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
          description: The range that was mapped to 0-1, such as 1-5. Null if columns differ.
        scale_from:
          anyOf:
          - type: string
            enum:
            - given
            - heading
            - remembered
            - default
            - instrument
            - words
          - type: 'null'
          title: Scale From
        likert:
          items:
            type: string
          type: array
          title: Likert
          description: The scale's answers in words, lowest first.
          default: []
        instrument:
          anyOf:
          - type: string
          - type: 'null'
          title: Instrument
          description: TIPI or BFI-10, if items were scored.
        rows:
          type: integer
          title: Rows
          description: Rows below the header.
          default: 0
        videos:
          type: integer
          title: Videos
          description: Videos that have a row.
          default: 0
        raters:
          type: integer
          title: Raters
          description: Different raters who gave a label.
          default: 0
        notes:
          items:
            type: string
          type: array
          title: Notes
          description: What was left out or assumed. Show these.
          default: []
        problems:
          items:
            $ref: '#/components/schemas/LabelProblem'
          type: array
          title: Problems
          description: Why the table is refused, if it is.
          default: []
        proposal:
          anyOf:
          - $ref: '#/components/schemas/Answer'
          - type: 'null'
          description: The likeliest answers to all the questions. A person should check it.
      type: object
      title: TableLayout
      description: How a label table was read, or how far it was understood before it was refused.
    Trait:
      properties:
        score:
          type: number
          title: Score
          description: From 0 to 1.
        low:
          type: number
          title: Low
          description: The lower end of a 90% interval.
        high:
          type: number
          title: High
        percentile:
          type: integer
          title: Percentile
          description: Of `score`, among the labels of the training clips or of the domain's.
        percentile_low:
          type: integer
          title: Percentile Low
          description: The percentile of `low`.
        percentile_high:
          type: integer
          title: Percentile High
        score_percentile:
          anyOf:
          - type: integer
          - type: 'null'
          title: Score Percentile
          description: Of `score`, among the same clips' scores, which vary less than labels. Null in
            results from before release 0.3, whose `percentile` means this.
      type: object
      required:
      - score
      - low
      - high
      - percentile
      - percentile_low
      - percentile_high
      title: Trait
    TraitAgreement:
      properties:
        clips:
          type: integer
          title: Clips
          description: Clips with two or more ratings of this trait.
        icc:
          anyOf:
          - type: number
          - type: 'null'
          title: Icc
          description: 'ICC(1,1): how far single raters agree. 0 is chance.'
        reliability:
          anyOf:
          - type: number
          - type: 'null'
          title: Reliability
          description: 'ICC(1,k): the same for the clips'' means.'
        icc_interval:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Icc Interval
          description: At 95% confidence.
        reliability_interval:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Reliability Interval
          description: The same.
        within_sd:
          type: number
          title: Within Sd
          description: The standard deviation of ratings of one clip, on 0-1.
        rater_sd:
          type: number
          title: Rater Sd
          description: The same with each rater's own bias taken out.
        best_accuracy:
          type: number
          title: Best Accuracy
          description: What a perfect model would score against the means.
        best_correlation:
          anyOf:
          - type: number
          - type: 'null'
          title: Best Correlation
          description: And how it would correlate with them.
      type: object
      required:
      - clips
      - icc
      - reliability
      - within_sd
      - rater_sd
      - best_accuracy
      - best_correlation
      title: TraitAgreement
    TraitError:
      properties:
        clips:
          type: integer
          title: Clips
        before:
          anyOf:
          - type: number
          - type: 'null'
          title: Before
          description: The base model's mean absolute error. Null for a trait of the domain's own.
        after:
          anyOf:
          - type: number
          - type: 'null'
          title: After
          description: This version's.
        ranking_before:
          anyOf:
          - type: number
          - type: 'null'
          title: Ranking Before
          description: Spearman's correlation.
        ranking_after:
          anyOf:
          - type: number
          - type: 'null'
          title: Ranking After
        constant:
          anyOf:
          - type: number
          - type: 'null'
          title: Constant
          description: The mean absolute error of giving everyone the mean label.
        correlation:
          anyOf:
          - type: number
          - type: 'null'
          title: Correlation
          description: This version's Pearson r.
        correlation_interval:
          anyOf:
          - items:
              type: number
            type: array
          - type: 'null'
          title: Correlation Interval
          description: At 95% confidence.
      type: object
      required:
      - clips
      - before
      - after
      title: TraitError
      description: One trait's labels against scores that were fitted without them.
    TraitValues:
      properties:
        openness:
          anyOf:
          - type: number
          - type: 'null'
          title: Openness
        conscientiousness:
          anyOf:
          - type: number
          - type: 'null'
          title: Conscientiousness
        extraversion:
          anyOf:
          - type: number
          - type: 'null'
          title: Extraversion
        agreeableness:
          anyOf:
          - type: number
          - type: 'null'
          title: Agreeableness
        neuroticism:
          anyOf:
          - type: number
          - type: 'null'
          title: Neuroticism
      additionalProperties:
        anyOf:
        - type: number
        - type: 'null'
      type: object
      required:
      - openness
      - conscientiousness
      - extraversion
      - agreeableness
      - neuroticism
      title: TraitValues
      description: A domain's own traits follow the Big Five.
    Traits:
      properties:
        openness:
          $ref: '#/components/schemas/Trait'
        conscientiousness:
          $ref: '#/components/schemas/Trait'
        extraversion:
          $ref: '#/components/schemas/Trait'
        agreeableness:
          $ref: '#/components/schemas/Trait'
        neuroticism:
          $ref: '#/components/schemas/Trait'
          description: High means more neurotic.
      additionalProperties:
        $ref: '#/components/schemas/Trait'
      type: object
      required:
      - openness
      - conscientiousness
      - extraversion
      - agreeableness
      - neuroticism
      title: Traits
      description: The Big Five, and under their own names any further traits that the domain has learned.
    Turn:
      properties:
        start:
          type: number
          title: Start
          description: Seconds on the picture's timeline.
        end:
          type: number
          title: End
      type: object
      required:
      - start
      - end
      title: Turn
    Version:
      properties:
        version:
          type: integer
          title: Version
        active:
          type: boolean
          title: Active
        model_id:
          type: string
          title: Model Id
        usable:
          type: boolean
          title: Usable
          description: Whether it was fitted on the current base model.
        reason:
          $ref: '#/components/schemas/Reason'
        refit_of:
          anyOf:
          - type: integer
          - type: 'null'
          title: Refit Of
          description: The version that it repeats on another base model.
        created_at:
          type: string
          format: date-time
          title: Created At
        report:
          $ref: '#/components/schemas/Report'
      type: object
      required:
      - version
      - active
      - model_id
      - usable
      - reason
      - refit_of
      - created_at
      - report
      title: Version
    VersionDetail:
      properties:
        version:
          type: integer
          title: Version
        active:
          type: boolean
          title: Active
        model_id:
          type: string
          title: Model Id
        usable:
          type: boolean
          title: Usable
          description: Whether it was fitted on the current base model.
        reason:
          $ref: '#/components/schemas/Reason'
        refit_of:
          anyOf:
          - type: integer
          - type: 'null'
          title: Refit Of
          description: The version that it repeats on another base model.
        created_at:
          type: string
          format: date-time
          title: Created At
        report:
          $ref: '#/components/schemas/Report'
        clips:
          type: integer
          title: Clips
        labelled:
          type: integer
          title: Labelled
          description: Clips with a rating or a comparison, but for `test` ones.
        comparisons:
          type: integer
          title: Comparisons
        traits:
          items:
            type: string
          type: array
          title: Traits
          description: Its own, beside the Big Five.
        scale:
          anyOf:
          - type: string
          - type: 'null'
          title: Scale
          description: The range on which a correction's labels are read.
        sources:
          items:
            type: string
          type: array
          title: Sources
          description: The domains that it learns from.
        method:
          type: string
          title: Method
        videos:
          items:
            $ref: '#/components/schemas/ScoredVideo'
          type: array
          title: Videos
      type: object
      required:
      - version
      - active
      - model_id
      - usable
      - reason
      - refit_of
      - created_at
      - report
      - clips
      - labelled
      - comparisons
      - traits
      - scale
      - sources
      - method
      - videos
      title: VersionDetail
      description: A version with the clips and labels that it was fitted on.
      examples:
      - version: 1
        active: true
        model_id: default-3f9a1c07b2e4
        usable: true
        reason: requested
        refit_of: null
        created_at: '2027-01-04T09:30:01.250000Z'
        report:
          format: 1
          model_id: default-3f9a1c07b2e4
          terms: CC BY-NC 4.0.
          method: similarity
          adapted: true
          summary: Adapted to 3 labelled clips.
          effect: null
          next_step: null
          notes: []
          turned_round: []
          clips:
            used:
            - anna.mp4
            - ben.mp4
            - chen.mp4
            labelled: 3
            people: 3
            set_aside: []
            held_out: []
          errors:
            openness:
              clips: 3
              before: 0.12
              after: 0.08
              ranking_before: null
              ranking_after: null
              constant: null
              correlation: null
              correlation_interval: null
            conscientiousness:
              clips: 3
              before: 0.12
              after: 0.08
              ranking_before: null
              ranking_after: null
              constant: null
              correlation: null
              correlation_interval: null
            extraversion:
              clips: 3
              before: 0.12
              after: 0.08
              ranking_before: null
              ranking_after: null
              constant: null
              correlation: null
              correlation_interval: null
            agreeableness:
              clips: 3
              before: 0.12
              after: 0.08
              ranking_before: null
              ranking_after: null
              constant: null
              correlation: null
              correlation_interval: null
            neuroticism:
              clips: 3
              before: 0.12
              after: 0.08
              ranking_before: null
              ranking_after: null
              constant: null
              correlation: null
              correlation_interval: null
          ranking: null
          own_traits: {}
          comparisons: {}
          agreement: null
          holdout: null
          clip_errors: []
          moves: null
          similarity: []
          similarity_summary: null
          shift: null
          strength: {}
          intervals:
            openness: 0.17
            conscientiousness: 0.17
            extraversion: 0.17
            agreeableness: 0.17
            neuroticism: 0.17
        clips: 3
        labelled: 3
        comparisons: 0
        traits: []
        scale: 1-5
        sources: []
        method: auto
        videos:
        - filename: anna.mp4
          subject: anna
          labels:
            openness: 0.75
            conscientiousness: 0.5
            extraversion: 0.83
            agreeableness: 0.67
            neuroticism: 0.25
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
          base_scores:
            openness: 0.63
            conscientiousness: 0.58
            extraversion: 0.55
            agreeableness: 0.6
            neuroticism: 0.41
          scores:
            openness: 0.71
            conscientiousness: 0.58
            extraversion: 0.64
            agreeableness: 0.64
            neuroticism: 0.36
          error: 0.08
        - filename: ben.mp4
          subject: ben
          labels:
            openness: 0.67
            conscientiousness: 0.58
            extraversion: 0.5
            agreeableness: 0.58
            neuroticism: 0.42
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
          base_scores:
            openness: 0.63
            conscientiousness: 0.58
            extraversion: 0.55
            agreeableness: 0.6
            neuroticism: 0.41
          scores:
            openness: 0.71
            conscientiousness: 0.58
            extraversion: 0.64
            agreeableness: 0.64
            neuroticism: 0.36
          error: 0.08
        - filename: chen.mp4
          subject: chen
          labels:
            openness: 0.83
            conscientiousness: 0.67
            extraversion: 0.75
            agreeableness: 0.75
            neuroticism: 0.33
          raters: 3
          comparisons: 0
          split: null
          set_aside: null
          base_scores:
            openness: 0.63
            conscientiousness: 0.58
            extraversion: 0.55
            agreeableness: 0.6
            neuroticism: 0.41
          scores:
            openness: 0.71
            conscientiousness: 0.58
            extraversion: 0.64
            agreeableness: 0.64
            neuroticism: 0.36
          error: 0.08
    WebhookEndpoint:
      properties:
        id:
          type: string
          title: Id
          description: As logs name the endpoint.
        host:
          type: string
          title: Host
          description: The rest of its URL is not shown, as it may hold a secret.
        state:
          type: string
          enum:
          - active
          - stopped
          title: State
          description: It is stopped once it answers 410.
        stopped_at:
          anyOf:
          - type: string
            format: date-time
          - type: 'null'
          title: Stopped At
          description: Events since then were not sent.
      type: object
      required:
      - id
      - host
      - state
      - stopped_at
      title: WebhookEndpoint
    WebhookEndpoints:
      properties:
        items:
          items:
            $ref: '#/components/schemas/WebhookEndpoint'
          type: array
          title: Items
          description: In the order of THINSLICE_WEBHOOK_URLS.
      type: object
      required:
      - items
      title: WebhookEndpoints
    Word:
      properties:
        text:
          type: string
          title: Text
        start:
          type: number
          title: Start
          description: Seconds on the picture's timeline.
        end:
          type: number
          title: End
        box:
          anyOf:
          - items:
              type: number
            type: array
            maxItems: 4
            minItems: 4
            description: Left, top, right and bottom, as shares of the upright frame.
          - type: 'null'
          title: Box
      type: object
      required:
      - text
      - start
      - end
      - box
      title: Word
  securitySchemes:
    key:
      type: http
      scheme: bearer
  headers:
    X-Request-Id:
      description: The request's own, or a new one. The service's logs carry it.
      schema:
        type: string
    Location:
      description: Where to read the outcome.
      schema:
        type: string
    ETag:
      description: The domain's `etag`, for `If-Match`.
      schema:
        type: string
    Retry-After:
      description: How many seconds to wait before trying again.
      schema:
        type: string
    WWW-Authenticate:
      description: '`Bearer`.'
      schema:
        type: string
  examples:
    problem400:
      value:
        type: about:blank
        title: Bad Request
        status: 400
        code: malformed_body
        detail: The body is cut short, or is not a valid form.
        errors: []
    problem401:
      value:
        type: about:blank
        title: Unauthorized
        status: 401
        code: unauthorized
        detail: None of the service's API keys was presented.
        errors: []
    problem403:
      value:
        type: about:blank
        title: Forbidden
        status: 403
        code: insufficient_scope
        detail: The key lacks a scope that the request needs.
        errors: []
    problem404:
      value:
        type: about:blank
        title: Not Found
        status: 404
        code: unknown_prediction
        detail: No prediction has this id.
        errors: []
    problem405:
      value:
        type: about:blank
        title: Method Not Allowed
        status: 405
        code: method_not_allowed
        detail: The path doesn't take this method.
        errors: []
    problem408:
      value:
        type: about:blank
        title: Request Timeout
        status: 408
        code: upload_stalled
        detail: The upload stalled, or came too slowly.
        errors: []
    problem409:
      value:
        type: about:blank
        title: Conflict
        status: 409
        code: domain_exists
        detail: A domain has this name already.
        errors: []
    problem410:
      value:
        type: about:blank
        title: Gone
        status: 410
        code: cursor_expired
        detail: The change feed no longer reaches back to this cursor.
        errors: []
    problem412:
      value:
        type: about:blank
        title: Precondition Failed
        status: 412
        code: domain_changed
        detail: The domain has changed since its `etag` was read.
        errors: []
    problem413:
      value:
        type: about:blank
        title: Request Entity Too Large
        status: 413
        code: file_too_large
        detail: A file has more bytes than the limit.
        errors: []
    problem415:
      value:
        type: about:blank
        title: Unsupported Media Type
        status: 415
        code: unsupported_media_type
        detail: The body has a type that the request doesn't take.
        errors: []
    problem422:
      value:
        type: about:blank
        title: Unprocessable Entity
        status: 422
        code: invalid_request
        detail: A parameter or field is unknown, missing or wrong. See `errors`.
        errors: []
    problem429:
      value:
        type: about:blank
        title: Too Many Requests
        status: 429
        code: queue_full
        detail: The key's share of the queue is full.
        errors: []
    problem500:
      value:
        type: about:blank
        title: Internal Server Error
        status: 500
        code: internal_error
        detail: The server failed unexpectedly.
        errors: []
    problem503:
      value:
        type: about:blank
        title: Service Unavailable
        status: 503
        code: not_ready
        detail: No worker can score at the moment.
        errors: []
    problem507:
      value:
        type: about:blank
        title: Insufficient Storage
        status: 507
        code: disk_full
        detail: The server's disk is full.
        errors: []
security:
- key: []
- {}
