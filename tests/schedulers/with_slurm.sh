#!/usr/bin/env bash
# Runs a command beside a real one-node SLURM, and lists its jobs in the file $1.
#
#     sudo tests/schedulers/with_slurm.sh jobs.txt snakemake --profile profiles/slurm ...
#
# Needs root, and Debian's slurmctld, slurmd, slurm-client, munge and iproute2. The daemons live in
# private network, mount and process namespaces: nothing outside sees them, the command has no
# network, and they end with it. The node's GPU is only declared.
set -euo pipefail

if [[ -z ${CEIL_SLURM_INSIDE:-} ]]; then
    CEIL_SLURM_INSIDE=1 exec unshare --net --mount --uts --pid --fork --mount-proc --kill-child "$0" "$@"
fi

listing=$1
shift
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
chmod 755 "$state"
mkdir "$state"/{etc,controller,node}

hostname localhost
ip link set lo up
# SLURM resolves names only on a machine with an address besides 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

cat >"$state/etc/slurm.conf" <<CONF
ClusterName=ceil
SlurmctldHost=localhost
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/controller.pid
SlurmdPidFile=$state/node.pid
SlurmctldLogFile=$state/controller.log
SlurmdLogFile=$state/node.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MinJobAge=86400
GresTypes=gpu
NodeName=localhost CPUs=4 RealMemory=32000 Gres=gpu:2
PartitionName=all Nodes=localhost Default=YES
CONF
printf 'Name=gpu File=%s\n' /dev/zero /dev/full >"$state/etc/gres.conf"
mount --bind "$state/etc" /etc/slurm

mungekey --create --keyfile "$state/munge.key"
munged --force --key-file "$state/munge.key" --socket "$state/munge.socket" \
    --pid-file "$state/munge.pid" --log-file "$state/munge.log" --seed-file "$state/munge.seed"
slurmctld
slurmd

if ! timeout 60 bash -c 'until [[ $(sinfo --noheader --format %T) == idle ]]; do sleep 0.5; done'; then
    echo "SLURM did not start." >&2
    tail "$state"/*.log >&2
    exit 1
fi

status=0
"$@" || status=$?
scontrol --oneliner show jobs >"$listing"
exit $status
