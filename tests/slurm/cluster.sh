#!/bin/bash
# Runs a command beside a real Slurm with nodes n1 to n3, of two make-believe cards each.
# The cluster gets namespaces of its own: its network is loopback alone, so that it needs no keys,
# and all its daemons end with the command.
set -eu
PATH=$PATH:/usr/sbin:/sbin

if [[ ${1:-} != --inside ]]; then
    for program in slurmctld slurmd sbatch ip; do
        command -v "$program" >/dev/null ||
            { echo "$program is missing: apt-get install slurm-wlm iproute2" >&2 && exit 1; }
    done
    ((EUID == 0)) || { echo "slurmd must run as root: use sudo, or a container" >&2 && exit 1; }
    exec unshare --net --pid --fork --mount-proc --kill-child "$0" --inside "$@"
fi
shift

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
export SLURM_CONF=$state/slurm.conf GPUBENCH_TEST_CLUSTER=1
ip link set lo up
# Slurm resolves names with AI_ADDRCONFIG, which wants an address other than 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

cat >"$SLURM_CONF" <<EOF
ClusterName=test
SlurmctldHost=$(hostname -s)(127.0.0.1)
AuthType=auth/none
CredType=cred/none
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
GresTypes=gpu
StateSaveLocation=$state
SlurmctldPidFile=$state/controller.pid
SlurmctldLogFile=$state/controller.log
SlurmdSpoolDir=$state/%n
SlurmdPidFile=$state/%n.pid
SlurmdLogFile=$state/%n.log
NodeName=n[1-3] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[7001-7003] CPUs=2 Gres=gpu:2
PartitionName=all Nodes=ALL Default=YES
EOF
# Slurm wants a device file for each card, and never opens it.
ln -s /dev/null "$state/card0"
ln -s /dev/zero "$state/card1"
echo "Name=gpu File=$state/card[0-1] Flags=nvidia_gpu_env" >"$state/gres.conf"

slurmctld
for node in n1 n2 n3; do
    slurmd -N "$node"
done
for _ in {1..60}; do
    if [[ $(sinfo --noheader --states idle --format %D) == 3 ]]; then
        "$@"
        exit
    fi
    sleep 0.5
done
echo "Slurm did not start:" >&2
tail "$state"/*.log >&2
exit 1
