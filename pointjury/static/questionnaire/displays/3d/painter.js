// Draws clouds with WebGL. One context serves every card, since browsers allow only a few at a time.

import { PASSES } from "./shaders.js";

// As in render/engines/raster.py and render/engines/shading.py.
const FINELY_SAMPLED = 1536;
const SMOOTHING = 0.6;
const CLIFF = 3;
const FINEST = 1 / 512;

const WIDEST_GL_POINT = 63; // In samples. Some drivers draw none wider.
const RIM = 16; // Pixels around the picture. Some drivers drop a point whose middle is outside the target.
const BLUR_TAPS = 24; // On each side. A wider blur, at a high zoom, takes longer strides.
const UNITS = { colours: 0, depths: 1, slopes: 2 };

export class Painter {
  #gl;
  #passes;
  #clouds = new Map(); // What each cloud has on the graphics card.
  #targets = null;

  /** Throws if the device has no WebGL that will do. */
  constructor() {
    const canvas = document.createElement("canvas");
    const gl = (this.#gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false }));
    if (!gl?.getExtension("EXT_color_buffer_float") && !gl?.getExtension("EXT_color_buffer_half_float")) {
      throw new Error("no WebGL 2 with floating-point targets");
    }
    this.#passes = Object.fromEntries(Object.entries(PASSES).map(([name, sources]) => [name, compile(gl, sources)]));
  }

  get canvas() {
    return this.#gl.canvas;
  }

  /** The system may take the graphics card away at any time. Only a new painter can draw then. */
  get lost() {
    return this.#gl.isContextLost();
  }

  /**
   * Draws `cloud` on `surface`, a 2D canvas, at the surface's size. `rotation` holds the rows right, up and towards the
   * viewer. The frame is the square of `side` pixels whose corner is at `left` and `top`.
   */
  paint(surface, cloud, rotation, { left, top, side }) {
    const gl = this.#gl;
    const { width, height } = surface;
    const pixels = [width + 2 * RIM, height + 2 * RIM];
    const mostSamples = Math.floor(gl.getParameter(gl.MAX_TEXTURE_SIZE) / Math.max(...pixels));
    const samples = Math.min(side <= FINELY_SAMPLED ? 3 : 2, mostSamples);
    const { points, slopes } = this.#targetsFor(pixels, samples);
    const background = cloud.background.map((level) => level / 255);
    const pointSide = Math.max(1, cloud.point_width * side * samples);
    const centre = [left, top].map((edge) => (RIM + edge + side / 2) * samples);
    this.#drawPoints(cloud, points, background, { rotation, centre, extent: points.size, side: side * samples, pointSide });

    const point = pointSide / (side * samples);
    const filter = { ...UNITS, samples, side: side * samples, cliff: CLIFF * (point + FINEST), origin: [RIM, RIM + height] };
    const canvas = { framebuffer: null, size: [width, height] };
    if (this.canvas.width !== width || this.canvas.height !== height) Object.assign(this.canvas, { width, height });
    this.#read({ colours: points.colours, depths: points.depths });
    if (cloud.coloured) {
      this.#filter("mean", canvas, filter);
    } else {
      this.#filter("slopes", slopes[0], filter);
      this.#blur(slopes, (SMOOTHING * point + FINEST / 4) * side);
      const shadowWidth = Math.max(1, Math.round((point / 4 + FINEST) * side * samples));
      this.#filter("light", canvas, { ...filter, shadowWidth, background });
    }
    this.#read({ colours: null, depths: null, slopes: null });
    if (!this.lost) surface.getContext("2d").drawImage(this.canvas, 0, 0);
  }

  /** Frees the clouds that were drawn so far. */
  forget() {
    for (const buffers of this.#clouds.values()) for (const buffer of buffers) this.#gl.deleteBuffer(buffer);
    this.#clouds.clear();
  }

  #drawPoints(cloud, target, background, uniforms) {
    const gl = this.#gl;
    const asSquare = Number(uniforms.pointSide > WIDEST_GL_POINT);
    this.#use("points", target, { ...uniforms, asSquare });
    gl.enable(gl.DEPTH_TEST);
    gl.clearColor(...background, 1);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!this.#clouds.has(cloud)) this.#clouds.set(cloud, [cloud.positions, cloud.colours].map((data) => upload(gl, data)));
    this.#clouds.get(cloud).forEach((buffer, attribute) => {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      gl.enableVertexAttribArray(attribute);
      if (attribute === 0) gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
      else gl.vertexAttribPointer(1, 4, gl.UNSIGNED_BYTE, true, 0, 0);
      gl.vertexAttribDivisor(attribute, asSquare);
    });
    if (asSquare) gl.drawArraysInstanced(gl.TRIANGLE_STRIP, 0, 4, cloud.points);
    else gl.drawArrays(gl.POINTS, 0, cloud.points);
    for (const attribute of [0, 1]) gl.disableVertexAttribArray(attribute);
    gl.disable(gl.DEPTH_TEST);
  }

  /** Twice down and across, ending in the first of the two targets, which is left to be read. */
  #blur([first, second], radius) {
    // A wide blur is the mean over one stride, and then the mean of those means.
    const stride = 2 * Math.floor(radius / BLUR_TAPS) + 1;
    const wide = { stride, radius: (radius + 0.5) / stride - 0.5 };
    const round = stride > 1 ? [{ stride: 1, radius: (stride - 1) / 2 }, wide] : [wide];
    for (const { stride, radius } of [...round, ...round]) {
      this.#read({ slopes: first.colours });
      this.#filter("blur", second, { ...UNITS, radius, stride: [0, stride] });
      this.#read({ slopes: second.colours });
      this.#filter("blur", first, { ...UNITS, radius, stride: [stride, 0] });
    }
    this.#read({ slopes: first.colours });
  }

  #filter(name, target, uniforms) {
    this.#use(name, target, uniforms);
    this.#gl.drawArrays(this.#gl.TRIANGLES, 0, 3);
  }

  #use(name, { framebuffer, size }, uniforms) {
    const gl = this.#gl;
    const { program, setters } = this.#passes[name];
    gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
    gl.viewport(0, 0, ...size);
    gl.useProgram(program);
    for (const [uniform, set] of setters) set(uniforms[uniform]);
  }

  #read(textures) {
    const gl = this.#gl;
    for (const [name, texture] of Object.entries(textures)) {
      gl.activeTexture(gl.TEXTURE0 + UNITS[name]);
      gl.bindTexture(gl.TEXTURE_2D, texture);
    }
  }

  #targetsFor(pixels, samples) {
    const gl = this.#gl;
    const key = `${pixels} ${samples}`;
    if (this.#targets?.key !== key) {
      for (const old of this.#targets ? [this.#targets.points, ...this.#targets.slopes] : []) {
        gl.deleteFramebuffer(old.framebuffer);
        gl.deleteTexture(old.colours);
        gl.deleteTexture(old.depths);
      }
      const points = makeTarget(gl, pixels.map((length) => length * samples), gl.RGBA8, gl.DEPTH_COMPONENT32F);
      this.#targets = { key, points, slopes: [0, 1].map(() => makeTarget(gl, pixels, gl.RGBA16F)) };
    }
    return this.#targets;
  }
}

function upload(gl, data) {
  const buffer = gl.createBuffer();
  gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
  gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
  return buffer;
}

function makeTarget(gl, size, colourFormat, depthFormat) {
  const framebuffer = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, framebuffer);
  const attach = (attachment, format) => {
    const texture = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    gl.texStorage2D(gl.TEXTURE_2D, 1, format, ...size);
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER]) gl.texParameteri(gl.TEXTURE_2D, filter, gl.NEAREST);
    gl.framebufferTexture2D(gl.FRAMEBUFFER, attachment, gl.TEXTURE_2D, texture, 0);
    gl.bindTexture(gl.TEXTURE_2D, null);
    return texture;
  };
  const colours = attach(gl.COLOR_ATTACHMENT0, colourFormat);
  return { framebuffer, size, colours, depths: depthFormat ? attach(gl.DEPTH_ATTACHMENT, depthFormat) : null };
}

/** A program, and a function that sets each of its uniforms. */
function compile(gl, sources) {
  const program = gl.createProgram();
  [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((type, i) => {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, sources[i]);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  });
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program));
  const setters = Array.from({ length: gl.getProgramParameter(program, gl.ACTIVE_UNIFORMS) }, (_, i) => {
    const { name, type } = gl.getActiveUniform(program, i);
    const place = gl.getUniformLocation(program, name);
    const byType = {
      [gl.FLOAT]: (value) => gl.uniform1f(place, value),
      [gl.FLOAT_VEC2]: (value) => gl.uniform2fv(place, value),
      [gl.FLOAT_VEC3]: (value) => gl.uniform3fv(place, value),
      [gl.FLOAT_MAT3]: (value) => gl.uniformMatrix3fv(place, false, value),
    };
    return [name, byType[type] ?? ((value) => gl.uniform1i(place, value))];
  });
  return { program, setters };
}
