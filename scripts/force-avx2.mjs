// Loaded into a process of any release, it hides the instruction sets that are wider than AVX2:
//   NODE_OPTIONS="--import $PWD/scripts/force-avx2.mjs" npm run bench:peer -- ...
import process from 'node:process';

const { dlopen } = process;
process.dlopen = (module, ...rest) => {
  dlopen(module, ...rest);
  const { instructionSets } = module.exports;
  if (instructionSets)
    module.exports = { ...module.exports, instructionSets: () => instructionSets().filter((name) => name === 'AVX2') };
};
