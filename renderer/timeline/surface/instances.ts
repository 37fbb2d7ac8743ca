import { Buffer, BufferUsage, Geometry, Mesh, Shader, type TextureSource } from 'pixi.js';

/** Red in the lowest byte, so that a Uint32Array of them is RGBA pixels. Alpha is not premultiplied. */
export type Color = number;

const FLOATS = 9;

const VERTEX_HEAD = `#version 300 es
in vec2 aCorner;
in vec4 aShape;
in vec4 aExtra;
in vec4 aColor;
uniform mat3 uProjectionMatrix;
out vec2 vAt;
flat out vec4 vColor;
void place(vec2 position) {
  gl_Position = vec4((uProjectionMatrix * vec3(position, 1.0)).xy, 0.0, 1.0);
  vColor = vec4(aColor.rgb * aColor.a, aColor.a);
}`;

const FRAGMENT_HEAD = `#version 300 es
precision highp float;
in vec2 vAt;
flat in vec4 vColor;
uniform sampler2D uTexture;
out vec4 color;`;

const PROGRAMS = {
  // The shape is left, top, right and bottom.
  solid: ['place(mix(aShape.xy, aShape.zw, aCorner)); vAt = aCorner;', 'color = vColor;'],
  // The extra is the same in texels.
  textured: [
    'place(mix(aShape.xy, aShape.zw, aCorner)); vAt = mix(aExtra.xy, aExtra.zw, aCorner);',
    'color = texelFetch(uTexture, ivec2(vAt), 0) * vColor;',
  ],
  // The shape is two ends, and the extra the half width at each. Edges fade over a pixel.
  line: [
    `vec2 along = normalize(aShape.zw - aShape.xy);
     float halfWidth = mix(aExtra.x, aExtra.y, aCorner.x);
     float across = (aCorner.y * 2.0 - 1.0) * (halfWidth + 1.0);
     place(mix(aShape.xy, aShape.zw, aCorner.x) + vec2(-along.y, along.x) * across);
     vAt = vec2(across, halfWidth);`,
    'color = vColor * clamp(vAt.y + 0.5 - abs(vAt.x), 0.0, 1.0);',
  ],
} as const;

/** Quads of one kind, refilled each frame and drawn in one call. Coordinates are device pixels. */
export class Instances {
  readonly mesh: Mesh<Geometry, Shader>;
  private floats = new Float32Array(1024 * FLOATS);
  private colors = new Uint32Array(this.floats.buffer);
  private readonly buffer = new Buffer({ data: this.floats, usage: BufferUsage.VERTEX | BufferUsage.COPY_DST });
  private count = 0;

  constructor(kind: keyof typeof PROGRAMS, texture?: TextureSource) {
    const perInstance = { buffer: this.buffer, stride: FLOATS * 4, instance: true };
    const geometry = new Geometry({
      attributes: {
        aCorner: { buffer: new Float32Array([0, 0, 1, 0, 0, 1, 1, 1]), format: 'float32x2' },
        aShape: { ...perInstance, format: 'float32x4', offset: 0 },
        ...(kind === 'solid' ? {} : { aExtra: { ...perInstance, format: 'float32x4', offset: 16 } }),
        aColor: { ...perInstance, format: 'unorm8x4', offset: 32 },
      },
      indexBuffer: new Uint16Array([0, 1, 2, 2, 1, 3]),
    });
    const [vertex, fragment] = PROGRAMS[kind];
    const shader = Shader.from({
      gl: {
        vertex: `${VERTEX_HEAD}\nvoid main() { ${vertex} }`,
        fragment: `${FRAGMENT_HEAD}\nvoid main() { ${fragment} }`,
      },
      resources: texture ? { uTexture: texture } : {},
    });
    this.mesh = new Mesh({ geometry, shader });
  }

  add(x0: number, y0: number, x1: number, y1: number, color: Color, u0 = 0, v0 = 0, u1 = 0, v1 = 0): void {
    const at = this.count++ * FLOATS;
    if (at === this.floats.length) this.grow();
    const { floats } = this;
    floats[at] = x0;
    floats[at + 1] = y0;
    floats[at + 2] = x1;
    floats[at + 3] = y1;
    floats[at + 4] = u0;
    floats[at + 5] = v0;
    floats[at + 6] = u1;
    floats[at + 7] = v1;
    this.colors[at + 8] = color;
  }

  /** Hands this frame's quads to the mesh, and starts the next frame. */
  flush(): void {
    this.mesh.visible = this.count > 0;
    this.mesh.geometry.instanceCount = this.count;
    this.buffer.setDataWithSize(this.floats, this.count * FLOATS, true);
    this.count = 0;
  }

  private grow(): void {
    const colors = new Uint32Array(this.colors.length * 2);
    colors.set(this.colors);
    this.colors = colors;
    this.floats = new Float32Array(colors.buffer);
  }

  discard(): void {
    this.count = 0;
  }
}
