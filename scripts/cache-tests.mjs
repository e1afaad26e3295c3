// Started by scripts/cache-tests, beside the installed package. The argument is Weir's launcher.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { createInterface } from 'node:readline'
import fetch from 'node-fetch'
import { getResults, runTests } from 'http-cache-tests/client/runner.mjs'
import handleConfig from 'http-cache-tests/server/handle-config.mjs'
import handleState from 'http-cache-tests/server/handle-state.mjs'
import handleTest from 'http-cache-tests/server/handle-test.mjs'
import stale from 'http-cache-tests/tests/stale.mjs'

// The package's own server listens on every interface and serves files, so only its handlers run.
const handlers = { config: handleConfig, state: handleState, test: handleTest }
const origin = createServer((request, response) => {
  const [, kind, ...rest] = request.url.split('?')[0].split('/')
  handlers[kind](rest, request, response)
}).listen(0, '127.0.0.1')
await once(origin, 'listening')

// Each request carries its own Req-Num header, so only a shared cache can serve the next one.
writeFileSync('weir.yaml', `
listen: 127.0.0.1:0
admin: { listen: 127.0.0.1:0 }
routes:
  all:
    to: http://127.0.0.1:${origin.address().port}
    fallback:
      - cache: { max_age: 24h, shared: true }
`)
const weir = spawn(process.argv[2], ['run', 'weir.yaml'], { stdio: ['ignore', 'pipe', 'inherit'] })
process.on('exit', () => weir.kill())
weir.on('exit', () => process.exit(1))
const [greeting] = await once(createInterface(weir.stdout), 'line')

// What each test's last request got, since a verdict alone can hide it.
const seen = {}
async function watchedFetch (url, init) {
  const response = await fetch(url, { ...init, redirect: 'manual' })
  const id = url.includes('/test/') && Object.fromEntries(init.headers)['Test-ID']
  if (id) seen[id] = `${response.status} ${response.headers.get('Weir-Fallback') ?? 'not stored'}`
  return response
}

await runTests([stale], watchedFetch, false, greeting.match(/http:\/\/127\.0\.0\.1:\d+/)[0])
for (const [id, result] of Object.entries(getResults())) {
  console.log(`${id.padEnd(30)} ${seen[id].padEnd(15)} ${result === true ? 'pass' : result[1]}`)
}
process.exit(0)
