# For cert-manager, which renews the certificate and gives the API server its authority.
# The authority survives the certificate, so a renewal changes nothing that the API server trusts.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: weir-self-signed, namespace: weir }
spec: { selfSigned: {} }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: weir-webhook-ca, namespace: weir }
spec:
  isCA: true
  commonName: weir-webhook-ca
  duration: 87600h
  secretName: weir-webhook-ca
  issuerRef: { name: weir-self-signed }
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata: { name: weir-webhook-ca, namespace: weir }
spec: { ca: { secretName: weir-webhook-ca } }
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: { name: weir-webhook, namespace: weir }
spec:
  dnsNames: [weir-webhook.weir.svc]
  secretName: weir-webhook-tls
  issuerRef: { name: weir-webhook-ca }
