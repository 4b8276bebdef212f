export { Alerter } from './alerter.ts';
export { Metrics } from './metrics.ts';
export { startTracing, type Tracing } from './tracing.ts';
