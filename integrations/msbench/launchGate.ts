import { spawnSync } from 'node:child_process';

const installed = (program: string): string => `${process.env.FIDELITY_BIN || '/tmp/fidelity-gates'}/${program}`;

function giveNoVerdict(gate: string, title: string, cause: string): void {
    console.error(`GRADER ERROR: gate=${gate} — ${title} could not run — ${cause}`);
    process.exitCode = 3;
}

/** Runs a gate that setup.sh installed. One that cannot start, or is killed, gives no verdict. */
export function launchGate(gate: string, title: string): void {
    const { status, signal, error } = spawnSync(installed(gate), process.argv.slice(2), { stdio: 'inherit' });
    if (status === null) {
        return giveNoVerdict(gate, title, `${error?.message ?? signal}`);
    }
    process.exitCode = status;
}

/** Runs `fidelity check`, and prints the marker of each gate. Its Vally format holds them. */
export function launchCheck(name: string, title: string): void {
    const words = ['check', '--format', 'vally', ...process.argv.slice(2)];
    const { status, signal, error, stdout, stderr } = spawnSync(installed('fidelity'), words, { encoding: 'utf8', maxBuffer: Infinity });
    if (status !== 0) {
        return giveNoVerdict(name, title, error?.message ?? signal ?? stderr.split('\n')[0]);
    }
    const report = JSON.parse(stdout);
    process.stderr.write(report.evidence);
    process.exitCode = report.status === 'error' ? 3 : Number(!report.passed);
}
