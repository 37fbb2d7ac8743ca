"""Profiles a small model with JAX or ONNX Runtime, and prints the totals of the producer's own reader: producers.py jax|onnx."""
import glob
import json
import sys

if sys.argv[1] == "jax":
    import jax

    square = jax.jit(lambda x: (x @ x).sum())
    with jax.profiler.trace(".", create_perfetto_trace=True):
        for number in range(3):
            with jax.profiler.StepTraceAnnotation("train", step_num=number):
                square(jax.numpy.ones((256, 256))).block_until_ready()
    space = jax.profiler.ProfileData.from_file(glob.glob("**/*.xplane.pb", recursive=True)[0])
    events = [(event.name, event.duration_ns) for plane in space.planes for line in plane.lines for event in line.events]
    steps = [ns for name, ns in events if name == "train"]
else:
    import numpy
    import onnxruntime
    from onnx import TensorProto, helper

    x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, [256, 256]) for name in "xy")
    graph = helper.make_graph([helper.make_node("MatMul", ["x", "x"], ["y"])], "square", [x], [y])
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    options = onnxruntime.SessionOptions()
    options.enable_profiling = True
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    for _ in range(3):
        session.run(None, {"x": numpy.ones((256, 256), "f")})
    with open(session.end_profiling()) as file:
        events = json.load(file)
    steps = [1000 * event["dur"] for event in events if event["name"] == "model_run"]

print(json.dumps({"events": len(events), "stepsNs": [round(ns) for ns in steps]}))
