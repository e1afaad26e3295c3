apiVersion: apps/v1
kind: Deployment
metadata: { name: weir-webhook, namespace: weir }
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: weir-webhook }
  template:
    metadata:
      labels: { app.kubernetes.io/name: weir-webhook }
    spec:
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
            matchLabels: { app.kubernetes.io/name: weir-webhook }
      containers:
        - name: webhook
          image: weir:0.1.0 # The gateways' version, since it decides which keys exist.
          args: [webhook, --listen, "8443", --cert, /etc/weir/tls/tls.crt, --key, /etc/weir/tls/tls.key]
          ports:
            - { name: https, containerPort: 8443 }
          startupProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /healthz, port: https, scheme: HTTPS }
            timeoutSeconds: 5
          lifecycle:
            # Time for the API server to stop sending here.
            preStop: { exec: { command: [sleep, "5"] } }
          resources:
            requests: { cpu: 100m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: tls, mountPath: /etc/weir/tls, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: tls, secret: { secretName: weir-webhook-tls } }
        - { name: tmp, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata: { name: weir-webhook, namespace: weir }
spec:
  selector: { app.kubernetes.io/name: weir-webhook }
  ports:
    - { name: https, port: 443, targetPort: https }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: { name: weir-webhook, namespace: weir }
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: weir-webhook }
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: weir-policy
  annotations: { cert-manager.io/inject-ca-from: weir/weir-webhook }
webhooks:
  - name: policy.weir.dev
    admissionReviewVersions: [v1]
    sideEffects: None
    # While the webhook is down, labelled ConfigMaps cannot change. No other object is held up.
    failurePolicy: Fail
    timeoutSeconds: 10
    objectSelector:
      matchExpressions: [{ key: weir.dev/policy, operator: Exists }]
    rules:
      - { apiGroups: [""], apiVersions: [v1], resources: [configmaps], operations: [CREATE, UPDATE] }
    clientConfig:
      service: { name: weir-webhook, namespace: weir, port: 443, path: /validate }
