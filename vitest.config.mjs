export default { test: { include: ['{electron,renderer}/**/*.test.ts'], testTimeout: 120_000 } };
