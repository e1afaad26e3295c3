apiVersion: apps/v1
kind: Deployment
metadata: { name: weir, namespace: weir }
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: weir }
  template:
    metadata:
      labels: { app.kubernetes.io/name: weir }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9901" }
    spec:
      # More than the policy's shutdown.delay and shutdown.drain together.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: weir }
      containers:
        - name: weir
          image: weir:0.1.0
          args: [run, /etc/weir/weir.yaml]
          env:
            - name: ADMIN_TOKEN
              valueFrom:
                secretKeyRef: { name: weir-admin, key: token }
            # With no CPU limit the JVM would start a loop for each of the machine's cores.
            - { name: WEIR_JAVA_OPTS, value: "-XX:ActiveProcessorCount=2" }
          ports:
            - { name: http, containerPort: 8080 }
            - { name: admin, containerPort: 9901 }
          startupProbe:
            httpGet: { path: /healthz, port: admin }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: admin }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: admin }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 3
          resources:
            requests: { cpu: "1", memory: 1Gi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            # As a folder: a file mounted by subPath never sees a change.
            - { name: policy, mountPath: /etc/weir, readOnly: true }
            - { name: state, mountPath: /var/lib/weir }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: policy, configMap: { name: weir-policy } }
        - { name: state, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: weir, namespace: weir }
spec:
  selector: { app.kubernetes.io/name: weir }
  ports:
    - { name: http, port: 80, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: weir, namespace: weir }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: weir }
