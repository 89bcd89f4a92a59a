// Reading a bundle, as publishing/bundles.py wrote it: gzip of a list of files, and their bytes.

async function filesIn(stream) {
  const whole = await new Response(stream.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
  let start = 4 + new DataView(whole).getUint32(0, true);
  const listed = JSON.parse(new TextDecoder().decode(new Uint8Array(whole, 4, start - 4)));
  return listed.map(([name, size]) => [name, new Uint8Array(whole, (start += size) - size, size)]);
}
