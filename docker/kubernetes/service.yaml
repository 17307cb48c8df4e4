apiVersion: v1
kind: Service
metadata:
  name: searchlight
spec:
  selector:
    app.kubernetes.io/name: searchlight
  ports:
    - name: http
      port: 80
      targetPort: http
