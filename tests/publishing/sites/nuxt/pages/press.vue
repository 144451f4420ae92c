<template>
  <main><h1>Press</h1><p>Write to <a data-ft-contact="press">[email address]</a>.</p></main>
</template>
