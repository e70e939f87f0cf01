import { launchCheck } from './launchGate.ts';

launchCheck('every-gate', 'every gate that has something to judge passes');
