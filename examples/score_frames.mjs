// Frame log-likelihoods from raw float32 samples, with the runtime that browsers use.
//
//   npm install onnxruntime-web
//   node score_frames.mjs model.onnx samples.f32
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";

const [model, path] = process.argv.slice(2);
ort.env.wasm.numThreads = 1;
const session = await ort.InferenceSession.create(readFileSync(model), { logSeverityLevel: 3 });
const samples = new Float32Array(new Uint8Array(readFileSync(path)).buffer);
const audio = new ort.Tensor("float32", samples, [samples.length]);
const { log_likelihood: scores } = await session.run({ audio });
console.log(JSON.stringify({ shape: scores.dims, scores: Array.from(scores.data) }));
