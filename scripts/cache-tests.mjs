// Started by scripts/cache-tests, beside the installed package. The argument is Weir's launcher.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'
import { Worker, isMainThread, parentPort, workerData } from 'node:worker_threads'
import fetch from 'node-fetch'
import { getResults, runTests } from 'http-cache-tests/client/runner.mjs'
import handleConfig from 'http-cache-tests/server/handle-config.mjs'
import handleState from 'http-cache-tests/server/handle-state.mjs'
import handleTest from 'http-cache-tests/server/handle-test.mjs'
import suites from 'http-cache-tests/tests/index.mjs'

const tests = new Map(suites.flatMap(suite => suite.tests).filter(test => !test.browser_only).map(test => [test.id, test]))
const kindOf = test => test.kind ?? 'required'

// Each writes its configuration, and gives its command. None gives a response a freshness of its own.
const caches = {
  weir (port, origin) {
    writeFileSync('weir.yaml', `
listen: 127.0.0.1:${port}
admin: false
routes:
  all: { to: "http://127.0.0.1:${origin}", cache: true }
`)
    return [process.argv[2], 'run', 'weir.yaml']
  },
  nginx (port, origin) {
    writeFileSync('nginx.conf', `
daemon off;
pid nginx.pid;
error_log stderr crit;
events {}
http {
  access_log off;
  ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(use => `${use}_temp_path temp;`).join(' ')}
  proxy_cache_path nginx-cache keys_zone=all:8m inactive=600m;
  server {
    listen 127.0.0.1:${port};
    location / {
      proxy_pass http://127.0.0.1:${origin};
      proxy_http_version 1.1;
      proxy_cache all;
      proxy_cache_revalidate on;
    }
  }
}
`)
    return ['nginx', '-p', `${process.cwd()}/`, '-c', 'nginx.conf']
  },
  varnish (port, origin) {
    return ['varnishd', '-F', '-j', 'none', '-T', 'none', '-n', `${process.cwd()}/varnish`,
      '-a', `127.0.0.1:${port}`, '-b', `127.0.0.1:${origin}`, '-s', 'malloc,64M',
      '-p', 'default_ttl=0', '-p', 'default_grace=0', '-p', 'default_keep=3600']
  }
}

async function listen (handler) {
  const server = createServer(handler).listen(0, '127.0.0.1')
  await once(server, 'listening')
  return server
}

// The package's own server listens on every interface and serves files, so only its handlers run.
function serve (request, response) {
  const [, kind, ...rest] = request.url.split('?')[0].split('/')
  const handler = { config: handleConfig, state: handleState, test: handleTest }[kind]
  if (handler) handler(rest, request, response)
  else response.end()
}

// The package keeps its results in globals, so each cache is tested from a thread of its own.
async function run (name, origin) {
  const spare = await listen()
  const port = spare.address().port
  await once(spare.close(), 'close')
  const [program, ...options] = caches[name](port, origin)
  const cache = spawn(program, options, { stdio: ['ignore', 'ignore', 'inherit'] })
  process.on('exit', () => cache.kill())
  const base = `http://127.0.0.1:${port}`
  while (!await fetch(base).then(response => response.ok, () => false)) {
    if (cache.exitCode !== null) throw new Error(`${name} did not start`)
    await sleep(200)
  }
  const [results] = await once(new Worker(new URL(import.meta.url), { workerData: base }), 'message')
  cache.kill()
  await once(cache, 'exit')
  return results
}

// As on the suite's own page, a test passes only if those that it depends on do.
function passes (results, id) {
  return results[id] === true && (tests.get(id).depends_on ?? []).every(other => passes(results, other))
}

function report (scores) {
  const kinds = ['required', 'optimal']
  const ofKind = kind => [...tests.values()].filter(test => kindOf(test) === kind)
  console.log(`| Cache | ${kinds.map(kind => `${kind}, of ${ofKind(kind).length}`).join(' | ')} |`)
  for (const [name, results] of scores) {
    console.log(`| ${name} | ${kinds.map(kind => ofKind(kind).filter(test => passes(results, test.id)).length).join(' | ')} |`)
  }
  const own = scores.get('weir')
  for (const kind of kinds) {
    console.log(`\nThe ${kind} tests that Weir does not pass:`)
    for (const { id, depends_on: others } of ofKind(kind).filter(test => !passes(own, test.id))) {
      console.log(`  ${id}: ${own[id] === true ? `depends on ${others}` : own[id][1]}`)
    }
  }
}

if (isMainThread) {
  const origin = (await listen(serve)).address().port
  const scores = new Map()
  for (const name of Object.keys(caches)) scores.set(name, await run(name, origin))
  report(scores)
  process.exit(0)
} else {
  await runTests(suites, (url, init) => fetch(url, { ...init, redirect: 'manual' }), false, workerData)
  parentPort.postMessage(getResults())
}
