// Runs an example for `scripts/web --check`, which reads the console.

// Time for the files to load and the shaders to compile.
const WARMUP_FRAME_COUNT = 60;

export async function check(start) {
  console.error = (...parts) => console.log("ERROR", ...parts);
  // Otherwise the canvas reads as transparent between frames.
  const getContext = HTMLCanvasElement.prototype.getContext;
  HTMLCanvasElement.prototype.getContext = function (kind, options) {
    return getContext.call(this, kind, { ...options, preserveDrawingBuffer: true });
  };
  await start();
  for (let frame = 0; frame < WARMUP_FRAME_COUNT; frame++) await new Promise(requestAnimationFrame);

  const copy = new OffscreenCanvas(640, 360).getContext("2d");
  copy.drawImage(document.querySelector("canvas"), 0, 0, 640, 360);
  const colors = new Set(new Uint32Array(copy.getImageData(0, 0, 640, 360).data.buffer));
  if (colors.size < 5000) console.error(`the canvas is blank: it has ${colors.size} colours`);
  const reader = new FileReader();
  reader.onload = () => console.log("SCREENSHOT", reader.result.split(",")[1]);
  reader.readAsDataURL(await copy.canvas.convertToBlob());
}
