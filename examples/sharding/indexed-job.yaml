# Four pods each make a quarter of the search, and print their part to their log.
#
#   tar -czhf scenarios.tgz fencesim  # given a folder, --from-file would skip its subfolders
#   kubectl create configmap fencesim --from-file=scenarios.tgz
#   kubectl apply -f indexed-job.yaml
#   kubectl wait --for=condition=complete --timeout=1h job/fencesim
#   kubectl logs --selector=job-name=fencesim --tail=-1 | simrun merge -
apiVersion: batch/v1
kind: Job
metadata:
  name: fencesim
spec:
  completionMode: Indexed
  completions: 4 # as in --shard below
  parallelism: 4
  backoffLimit: 0 # a second pod's log would repeat its shard
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        seccompProfile: {type: RuntimeDefault}
      initContainers:
        - name: install
          image: golang:1.26
          # Pin the version with which you will merge.
          command: [go, install, github.com/fencesim/fencesim/cmd/simrun@latest]
          env:
            - {name: GOPATH, value: /job}
            - {name: HOME, value: /job}
          volumeMounts:
            - {name: work, mountPath: /job}
          securityContext: &unprivileged
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
      containers:
        - name: simrun
          image: golang:1.26
          workingDir: /job
          command:
            - sh
            - -c
            # A shard's own verdict (1 or 3) is not final, so only an error fails the pod.
            - |
              tar -xzf configmap/scenarios.tgz || exit 1
              bin/simrun gate --seed "$SEED" --runs "$RUNS" --shard "$JOB_COMPLETION_INDEX/4" --json ||
                case $? in 1 | 3) ;; *) exit 1 ;; esac
          env:
            - {name: SEED, value: nightly}
            - {name: RUNS, value: "1000000"}
          resources:
            requests: {cpu: "2", memory: 256Mi}
          volumeMounts:
            - {name: work, mountPath: /job}
            - {name: scenarios, mountPath: /job/configmap, readOnly: true}
          securityContext: *unprivileged
      volumes:
        - {name: work, emptyDir: {}}
        - {name: scenarios, configMap: {name: fencesim}}
