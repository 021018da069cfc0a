# One pod, its volume, and a replica in a bucket. Set the image, the public URL and the bucket, then:
#
#   kubectl create secret generic hookwell \
#     --from-literal HOOKWELL_MASTER_KEY="$MASTER_KEY" \
#     --from-literal AWS_ACCESS_KEY_ID="$KEY_ID" --from-literal AWS_SECRET_ACCESS_KEY="$SECRET_KEY"
#   kubectl apply --filename deploy/kubernetes.yaml
#   kubectl logs hookwell-0      # has the console's setup link
#
# Keep the master key outside the cluster too: without it the replica restores nothing.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hookwell
spec:
  # Never more. A StatefulSet, unlike a Deployment, ends the old pod before it starts the next.
  replicas: 1
  serviceName: hookwell
  selector:
    matchLabels:
      app.kubernetes.io/name: hookwell
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hookwell
    spec:
      automountServiceAccountToken: false
      # Or the Service's own variables, such as HOOKWELL_PORT, would be read as flags.
      enableServiceLinks: false
      # Attempts in flight get 8 seconds, and then the replica gets the last commits.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: hookwell
          image: registry.example.com/hookwell:latest
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: HOOKWELL_PUBLIC_URL
              value: https://hooks.example.com
            # The addresses of the ingress controller's pods.
            - name: HOOKWELL_TRUSTED_PROXY
              value: 10.244.0.0/16
            # A folder inside the volume, so that Hookwell owns it and can keep it private.
            - name: HOOKWELL_DATA
              value: /data/hookwell
            - name: HOOKWELL_REPLICA
              value: s3://my-bucket/hookwell
            - name: HOOKWELL_RESTORE_IF_EMPTY
              value: "true"
            - name: AWS_REGION
              value: eu-west-1
            - name: HOOKWELL_LOG_FORMAT
              value: json
          envFrom:
            - secretRef:
                name: hookwell
          # The port opens only after a restore or a migration, for which this allows an hour.
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 3600
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests: { cpu: 250m, memory: 128Mi }
            limits: { memory: 512Mi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: tmp
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        # A block volume. SQLite's WAL does not work on NFS or SMB.
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 20Gi }
---
apiVersion: v1
kind: Service
metadata:
  name: hookwell
spec:
  selector:
    app.kubernetes.io/name: hookwell
  # No other pod could take the requests. One that is stopping still accepts events, and one whose disk is full must
  # still be reached to make room.
  publishNotReadyAddresses: true
  ports:
    - name: http
      port: 80
      targetPort: http
