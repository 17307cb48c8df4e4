apiVersion: apps/v1
kind: Deployment
metadata:
  name: searchlight
spec:
  # The autoscaler sets the number of replicas.
  selector:
    matchLabels:
      app.kubernetes.io/name: searchlight
  strategy:
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: searchlight
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      # Or the Service would set SEARCHLIGHT_PORT to a URL.
      enableServiceLinks: false
      automountServiceAccountToken: false
      # Longer than the drain delay and --compute-seconds.
      terminationGracePeriodSeconds: 330
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: searchlight
      containers:
        - name: searchlight
          # Build it, push it to your registry, and name that here.
          image: registry.example.org/searchlight:0.1.0
          ports:
            - name: http
              containerPort: 8080
          env:
            - name: SEARCHLIGHT_MODELS
              value: google-t5/t5-small@df1b051c49625cf57a3d0d8d3863ed4d13564fe4
            - name: SEARCHLIGHT_API_KEY
              valueFrom:
                secretKeyRef:
                  name: searchlight
                  key: api-key
            # The key guards the routes that compute, under whatever name the Service is reached.
            - name: SEARCHLIGHT_ALLOW_HOST
              value: "*"
            # Time for every node to stop sending here.
            - name: SEARCHLIGHT_DRAIN_DELAY
              value: "10"
            - name: SEARCHLIGHT_LOG_FORMAT
              value: json
          # The daemon takes its threads and its memory budget from the limits.
          resources:
            requests:
              cpu: "2"
              memory: 1Gi
            limits:
              cpu: "2"
              memory: 1Gi
          # /health answers while the models download and load, so there is no start-up probe.
          livenessProbe:
            httpGet:
              path: /health
              port: http
            timeoutSeconds: 5
          readinessProbe:
            httpGet:
              path: /ready
              port: http
            periodSeconds: 2
            timeoutSeconds: 2
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: downloads
              mountPath: /data
      volumes:
        - name: downloads
          emptyDir: {}
