// The server's drawing in GLSL: square points on several samples a pixel, then their mean, or the shading of
// render/engines/shading.py. A browser test holds the two to the same pictures. Rows run downwards, as on the server.

const HEAD = `#version 300 es
precision highp float;
precision highp int;
precision highp sampler2D;
`;

const POINT = `${HEAD}
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colourAndLot;
uniform mat3 rotation;
uniform vec2 centre, extent; // The frame's middle and the target's size, in samples.
uniform float side, pointSide; // Of the frame and of a point, in samples.
uniform float asSquare; // 1 where a point is drawn as four corners, being too large for one GL point.
flat out vec3 colour;
void main() {
  vec3 seen = position * rotation;
  vec2 corner = asSquare * pointSide * (vec2(gl_VertexID % 2, gl_VertexID / 2) - 0.5);
  // Of two points at one depth, the greater lot is seen.
  float depth = clamp(seen.z + colourAndLot.a * 6e-5, -0.99, 0.99);
  gl_Position = vec4(2.0 * (centre + side * vec2(seen.x, -seen.y) + corner) / extent - 1.0, -depth, 1.0);
  gl_PointSize = pointSide;
  colour = colourAndLot.rgb;
}`;

const FLAT = `${HEAD}
flat in vec3 colour;
out vec4 result;
void main() { result = vec4(colour, 1.0); }`;

const WHOLE_TARGET = `${HEAD}
void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }`;

const FILTER = `${HEAD}
uniform sampler2D colours, depths, slopes;
uniform int samples;
uniform vec2 origin; // A canvas's rows run upwards. This is where its lower left pixel lies in the target.
uniform float side, cliff;
out vec4 result;
const float EMPTY = -1.0;
ivec2 shownPixel() { return ivec2(origin.x + gl_FragCoord.x, origin.y - gl_FragCoord.y); }
vec4 fetch(sampler2D image, ivec2 at) { return texelFetch(image, clamp(at, ivec2(0), textureSize(image, 0) - 1), 0); }
float depthAt(ivec2 at) { return 1.0 - 2.0 * fetch(depths, at).r; }
ivec2 sampleOf(ivec2 pixel, int i) { return samples * pixel + ivec2(i % samples, i / samples); }
`;

const MEAN = `${FILTER}
void main() {
  vec3 sum = vec3(0.0);
  for (int i = 0; i < samples * samples; i++) sum += fetch(colours, sampleOf(shownPixel(), i)).rgb;
  result = vec4(sum / float(samples * samples), 1.0);
}`;

// Four values a pixel: the sum of its steps across, their number, and the same downwards.
const SLOPES = `${FILTER}
vec2 stepTo(ivec2 at, float z) {
  float beside = depthAt(at);
  return z > EMPTY && beside > EMPTY && abs(beside - z) < cliff ? vec2(side * (beside - z), 1.0) : vec2(0.0);
}
void main() {
  result = vec4(0.0);
  for (int i = 0; i < samples * samples; i++) {
    ivec2 at = sampleOf(ivec2(gl_FragCoord.xy), i);
    float z = depthAt(at);
    result += vec4(stepTo(at + ivec2(1, 0), z), stepTo(at + ivec2(0, 1), z));
  }
}`;

const BLUR = `${FILTER}
uniform vec2 stride;
uniform float radius; // In strides. The last counts in part.
void main() {
  result = vec4(0.0);
  for (float i = -ceil(radius); i <= ceil(radius); i++) {
    result += min(radius + 1.0 - abs(i), 1.0) * fetch(slopes, ivec2(gl_FragCoord.xy + i * stride));
  }
  result /= 2.0 * radius + 1.0;
}`;

const LIGHT = `${FILTER}
uniform int shadowWidth;
uniform vec3 background;
const vec3 LAMP = vec3(-0.30, -0.42, 0.856);
const float DARKEST = 70.0, LIGHTEST = 246.0, GREY_STEP = 4.0, SHADOW = 0.45;
void main() {
  float covered = 0.0, shadowed = 0.0;
  ivec2 across = ivec2(shadowWidth, 0), down = across.yx;
  for (int i = 0; i < samples * samples; i++) {
    ivec2 at = sampleOf(shownPixel(), i);
    float z = depthAt(at);
    if (z == EMPTY) continue;
    float nearest = max(max(depthAt(at - across), depthAt(at + across)), max(depthAt(at - down), depthAt(at + down)));
    covered++;
    shadowed += clamp((nearest - z) / cliff - 1.0, 0.0, 1.0);
  }
  vec4 sums = fetch(slopes, shownPixel());
  vec3 normal = normalize(vec3(-sums.xz / max(sums.yw, 1e-3), 1.0));
  float lit = clamp(dot(normal, LAMP), 0.0, 1.0) * (1.0 - SHADOW * shadowed / max(covered, 1.0));
  float grey = DARKEST + GREY_STEP * floor(lit * (LIGHTEST - DARKEST) / GREY_STEP + 0.5);
  result = vec4(mix(background, vec3(grey / 255.0), covered / float(samples * samples)), 1.0);
}`;

/** The vertex and fragment shader of each pass. */
export const PASSES = {
  points: [POINT, FLAT],
  mean: [WHOLE_TARGET, MEAN],
  slopes: [WHOLE_TARGET, SLOPES],
  blur: [WHOLE_TARGET, BLUR],
  light: [WHOLE_TARGET, LIGHT],
};
