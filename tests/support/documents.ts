// Word and PDF documents, good and bad, made from nothing.
import { Buffer } from "node:buffer";
import { crc32, deflateRawSync, deflateSync } from "node:zlib";

export const MB = 1024 * 1024;

function littleEndian(...fields: [bytes: number, value: number][]) {
  return Buffer.concat(fields.map(([bytes, value]) => {
    const field = Buffer.alloc(bytes);
    field.writeUIntLE(value, 0, bytes);
    return field;
  }));
}

/** With `declaredSize`, every header lies about what its entry unpacks to. */
export function zip(files: Record<string, string>, declaredSize?: number) {
  const entries: Buffer[] = [];
  const directory: Buffer[] = [];
  for (const [path, text] of Object.entries(files)) {
    const [name, data] = [Buffer.from(path), Buffer.from(text)];
    const packed = deflateRawSync(data, { level: 1 });
    const facts = Buffer.concat([
      littleEndian([2, 20], [2, 0], [2, 8], [4, 0x210000], [4, crc32(data)]),
      littleEndian([4, packed.length], [4, declaredSize ?? data.length], [2, name.length], [2, 0]),
    ]);
    const offset = littleEndian([4, Buffer.concat(entries).length]);
    directory.push(Buffer.from("PK\x01\x02\x14\0"), facts, Buffer.alloc(10), offset, name);
    entries.push(Buffer.from("PK\x03\x04"), facts, name, packed);
  }
  const [body, index, count] = [Buffer.concat(entries), Buffer.concat(directory), Object.keys(files).length];
  const end = littleEndian([4, 0], [2, count], [2, count], [4, index.length], [4, body.length], [2, 0]);
  return Buffer.concat([body, index, Buffer.from("PK\x05\x06"), end]);
}

export const paragraph = (text: string, style = "Normal") =>
  `<w:p><w:pPr><w:pStyle w:val="${style}"/></w:pPr><w:r><w:t>${text}</w:t></w:r></w:p>`;

export const tableRow = (...cells: string[]) =>
  `<w:tbl><w:tr>${cells.map((cell) => `<w:tc>${paragraph(cell)}</w:tc>`).join("")}</w:tr></w:tbl>`;

export const picture = '<w:p><w:r><w:pict><v:shape><v:imagedata r:id="picture"/></v:shape></w:pict></w:r></w:p>';

export function docx(body: string, declaredSize?: number) {
  const schemas = "http://schemas.openxmlformats.org";
  const relations = `${schemas}/officeDocument/2006/relationships`;
  const namespaces =
    `xmlns:w="${schemas}/wordprocessingml/2006/main" xmlns:r="${relations}" xmlns:v="urn:schemas-microsoft-com:vml"`;
  return zip({
    "word/document.xml": `<w:document ${namespaces}><w:body>${body}</w:body></w:document>`,
    "word/_rels/document.xml.rels": `<Relationships xmlns="${schemas}/package/2006/relationships">` +
      `<Relationship Id="picture" Type="${relations}/image" Target="media/1.png"/></Relationships>`,
    "word/media/1.png": "pixels",
  }, declaredSize);
}

export interface PdfStream {
  data: Buffer;
  filters: string;
}

export const deflated = (content: string | Buffer): PdfStream => ({
  data: deflateSync(content, { level: 1 }),
  filters: "/FlateDecode",
});

export function inAscii85({ data, filters }: PdfStream): PdfStream {
  const padded = Buffer.concat([data, Buffer.alloc(3)]);
  let text = "";
  for (let at = 0; at < data.length; at += 4) {
    const digits = [4, 3, 2, 1, 0].map((place) => Math.floor(padded.readUInt32BE(at) / 85 ** place) % 85);
    text += String.fromCharCode(...digits.map((digit) => digit + 33));
  }
  return { data: Buffer.from(`${text}~>`), filters: `/ASCII85Decode${filters}` };
}

export const textPage = (...lines: string[]) =>
  deflated(`BT /F 12 Tf 14 TL 50 750 Td ${lines.map((line) => `(${line}) '`).join(" ")} ET`);

export const scannedPage = deflated("500 0 0 700 0 0 cm /Scan Do");

/** No password opens this. */
const ENCRYPTION = `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<${"ab".repeat(32)}>/U<${"cd".repeat(32)}>>>`;

export function pdf(pages: PdfStream[], { encrypted = false, pictureBytes = 1024 } = {}) {
  const stream = ({ data, filters }: PdfStream, more = "") =>
    `<<${more}/Filter[${filters}]/Length ${data.length}>>\nstream\n${data.toString("latin1")}\nendstream`;
  const image = `/Subtype/Image/Width 1024/Height ${pictureBytes / 1024}/ColorSpace/DeviceGray/BitsPerComponent 8`;
  const resources = "/Resources<</Font<</F 3 0 R>>/XObject<</Scan 4 0 R>>>>";
  const objects = [
    "<</Type/Catalog/Pages 2 0 R>>",
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, index) => `${5 + 2 * index} 0 R`).join(" ")}]>>`,
    "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    stream(deflated(Buffer.alloc(pictureBytes)), image),
    ...pages.flatMap((content, index) => [
      `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]${resources}/Contents ${6 + 2 * index} 0 R>>`,
      stream(content),
    ]),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [index, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${index + 1} 0 obj\n${object}\nendobj\n`;
  }
  const trailer = `trailer\n<</Size ${objects.length + 1}/Root 1 0 R${encrypted ? ENCRYPTION : ""}>>`;
  return Buffer.from(`${body}${table}${trailer}\nstartxref\n${body.length}\n%%EOF\n`, "latin1");
}
